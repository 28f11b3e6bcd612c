"""Every figure's claims in one table."""

from collections.abc import Mapping

import pandas as pd

from .._files.storage import open_result, replacing
from .claims.findings import CLAIM_COLUMNS, table_of


def join_claims(files: Mapping[str, str], output: str) -> None:
    """``files`` maps each figure's name to its claims file."""
    tables = {figure: table_of(open_result(path), CLAIM_COLUMNS) for figure, path in files.items()}
    joined = pd.concat(tables, names=["figure"]).reset_index(level="figure")
    with replacing(output) as temporary:
        joined.to_csv(temporary, index=False, float_format="%.8g")

"""One module for each kind of figure. Its ``check`` gives the claims and the values to plot."""

"""What each op computes, in numpy. Nothing else in the dialect imports numpy at start-up."""

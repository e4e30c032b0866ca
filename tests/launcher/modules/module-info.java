module club {}

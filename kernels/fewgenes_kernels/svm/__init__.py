"""An exact soft-margin SVM with C = 1, which follows its solution as genes come and go."""

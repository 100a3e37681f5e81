"""Tasks, the input-output HMM, solvers, structure learning and the policy."""

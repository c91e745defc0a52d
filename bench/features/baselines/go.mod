module example.com/accrete/bench/features/baselines

go 1.26.0

require gonum.org/v1/gonum v0.17.0

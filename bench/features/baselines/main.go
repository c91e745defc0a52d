// Baselines fits binary latent features offline, for comparison with accrete.
//
//	baselines -method gibbs|variational -alpha 3 -seconds 10 < rows.csv
//
// It is told the noise, the number and spread of the features, and their mean number
// in a row. After each sweep over the rows it prints a JSON object with the CPU seconds
// that the sweeps have taken and the features that at least 1% of rows hold.
package main

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"syscall"
	"time"
)

// A problem is x = zA + noise, under the one-parameter Indian buffet process.
type problem struct {
	rows                 [][]float64
	noise, spread, alpha float64
	random               *rand.Rand
}

type baseline interface {
	sweep()

	// features returns each feature's mean, and how many rows hold it.
	features() (means [][]float64, uses []float64)
}

func main() {
	p := problem{random: rand.New(rand.NewPCG(1, 2))}
	method := flag.String("method", "gibbs", "gibbs or variational")
	seconds := flag.Float64("seconds", 10, "the CPU time to spend")
	features := flag.Int("features", 10, "how many features to start with; the variational method keeps to that")
	flag.Float64Var(&p.noise, "noise", 0.5, "the sd of the noise")
	flag.Float64Var(&p.spread, "spread", 1, "the prior sd of a feature's values")
	flag.Float64Var(&p.alpha, "alpha", 3, "the mean number of features in a row")
	flag.Parse()

	var err error
	if p.rows, err = readRows(os.Stdin); err != nil {
		log.Fatal(err)
	}
	switch *method {
	case "gibbs":
		err = report(newGibbs(p, *features), len(p.rows), *seconds)
	case "variational":
		err = report(newVariational(p, *features), len(p.rows), *seconds)
	default:
		err = fmt.Errorf("no method is called %q", *method)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func readRows(r io.Reader) ([][]float64, error) {
	records, err := csv.NewReader(r).ReadAll()
	if err != nil || len(records) < 2 {
		return nil, errors.Join(errors.New("the input needs a header and rows of numbers"), err)
	}
	rows := make([][]float64, len(records)-1)
	for i, record := range records[1:] {
		rows[i] = make([]float64, len(record))
		for j, cell := range record {
			if rows[i][j], err = strconv.ParseFloat(cell, 64); err != nil {
				return nil, err
			}
		}
	}
	return rows, nil
}

func report(b baseline, rows int, seconds float64) error {
	out := json.NewEncoder(os.Stdout)
	for spent := 0.0; spent < seconds; {
		start := cpuSeconds()
		b.sweep()
		spent += cpuSeconds() - start
		means, uses := b.features()
		common := [][]float64{}
		for k, mean := range means {
			if uses[k] >= float64(rows)/100 {
				common = append(common, mean)
			}
		}
		if err := out.Encode(map[string]any{"seconds": spent, "features": common}); err != nil {
			return err
		}
	}
	return nil
}

func cpuSeconds() float64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		log.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()).Seconds()
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

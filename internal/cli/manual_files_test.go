package cli

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// givens makes what a page takes its reader to have already.
var givens = map[string]string{
	"docs/mixture.md": `for site in north south; do accrete learn $site.csv --learner mixture --model $site.acc; done`,
	"docs/mlp.md": `accrete generate xor --rows 100 >train.csv
		accrete learn train.csv --learner mlp --target label --hidden 20 --model north.acc
		accrete generate xor --rows 100 --seed 1 | accrete learn --learner mlp --target label --hidden 20 --model south.acc`,
}

// manualFiles returns the files that the manual's commands read, by name.
func manualFiles() map[string]string {
	files := map[string]string{
		"run-experiment": "#!/bin/sh\n" +
			"awk -F, 'NR == 1 { print $0 \",cost\"; next } { print $0 \",\" ($1 - 0.3)^2 + $2^2 }'\n",
	}
	tables := "big monday new north rows south tuesday"
	for i, name := range strings.Fields(tables) {
		files[name+".csv"] = sampleTable(uint64(i))
	}
	for i, name := range strings.Fields("site corpus/one corpus/two") {
		files[name+".txt"] = sampleText(rand.New(rand.NewPCG(uint64(i), 1)), 40)
	}
	return files
}

// sampleTable has every column that the manual names.
func sampleTable(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	verdicts := map[string]string{"no": "ok", "yes": "fraud"}
	var table strings.Builder
	table.WriteString("id,date,time,take,year,age,plan,field,review,churned,label,y\n")
	for row := range 60 {
		age, plan, churned := 18+random.IntN(60), []string{"free", "basic", "pro"}[random.IntN(3)], "no"
		if plan == "free" || age < 30 {
			churned = "yes"
		}
		fmt.Fprintf(&table, "c%d-%d,2025-01-%02d,%d,t%d,%d,%d,%s,%.2f,%s,%s,%[11]s,%s\n",
			seed, row, 1+row/2, row, row/30, 2020+row/20,
			age, plan, float64(age)/10+random.NormFloat64(), strings.TrimSpace(sampleText(random, 1)), churned,
			verdicts[churned])
	}
	return table.String()
}

// sampleText has a line on one of two topics for each of so many paragraphs.
func sampleText(random *rand.Rand, paragraphs int) string {
	topics := []string{"star moon comet orbit planet galaxy", "flour sugar butter oven dough pastry"}
	var text strings.Builder
	for range paragraphs {
		words := strings.Fields(topics[random.IntN(len(topics))])
		random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		text.WriteString(strings.Join(words, " ") + ".\n\n")
	}
	return text.String()
}

package topics_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"example.com/accrete"
	"example.com/accrete/internal/modeltest"
)

func TestFindsTheThemes(t *testing.T) {
	for _, c := range []struct{ themes, words, length, texts int }{
		{2, 10, 8, 40}, {2, 200, 30, 600}, {3, 20, 4, 600}, {3, 15, 300, 6},
		{4, 30, 10, 200}, {5, 60, 15, 1000}, {15, 25, 12, 1500},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			p := plant(c.words, c.length)
			eachEmbedding(t, p.vectors(c.themes, 25), func(t *testing.T, vectors string) {
				wantThemes(t, learn(t, vectors, accrete.Spec{}, p.texts(c.texts, upTo(c.themes)...)), p, upTo(c.themes)...)
			})
		})
	}
}

func TestNewThemesLeaveTheOldTheirIDs(t *testing.T) {
	p := plant(30, 12)
	eachEmbedding(t, p.vectors(5, 20), func(t *testing.T, vectors string) {
		m := learn(t, vectors, accrete.Spec{}, p.texts(1500, 0, 1, 2))
		before := wantThemes(t, m, p, 0, 1, 2)
		must(t, m.Learn(p.texts(200, 3, 4))) // too few for a fit by their number alone
		if after := wantThemes(t, m, p, 0, 1, 2, 3, 4); !slices.Equal(after[:3], before) {
			t.Errorf("the ids went from %v to %v", before, after)
		}
	})
}

func TestMaxTopics(t *testing.T) {
	m := learn(t, "", accrete.Spec{Params: accrete.Params{"max_topics": 4}}, plant(20, 12).texts(600, upTo(9)...))
	if ids := m.Summary().ComponentIDs; len(ids) != 4 {
		t.Errorf("got the topics %v; want 4", ids)
	}
}

func TestMixedAndUnknownTextsAreAnomalous(t *testing.T) {
	p := plant(20, 12)
	m := learn(t, "", accrete.Spec{}, p.texts(400, upTo(4)...))
	texts := column("t0w0 t0w1 t0w2 t0w3", "t0w0 t0w1 t1w0 t2w0",
		"t0w0 quite unheard vocabulary", "unheard vocabulary", "")
	got := predict(t, m, texts)
	if a := got.Anomaly; !(a[0] < 0.1 && a[1] > 0.15 && a[2] > 0.5) || got.Components[3] != -1 || got.Components[4] != -1 {
		t.Errorf("got the topics %v and anomalies %v", got.Components, a)
	}
}

func TestTables(t *testing.T) {
	p := plant(30, 12)
	m := learn(t, "", accrete.Spec{}, p.texts(900, 0, 0, 1))
	ids, tables := wantThemes(t, m, p, 0, 1), m.Tables()
	for row, id := range tables["components"].Columns[0].Numbers {
		theme := slices.Index(ids, int(id))
		at := func(name string) *accrete.Column { return tables["components"].Column(name) }
		if share := at("share").Numbers[row]; !(math.Abs(share-float64(2-theme)/3) <= 0.02) {
			t.Errorf("theme %d has the share %v", theme, share)
		}
		prefix := fmt.Sprint("t", theme)
		if words := at("words").Text[row]; !strings.HasPrefix(words, prefix+"w0 ") || strings.Count(words, prefix) != 10 {
			t.Errorf("theme %d has the words %s", theme, words)
		}
	}
	// A word is number 0 if the square of a uniform number is below 1/30.
	words := tables["words"]
	if words.Len() != 20 || !(math.Abs(words.Column("weight").Numbers[0]-math.Sqrt(1.0/30)) <= 0.02) {
		t.Errorf("got the words %v", words)
	}
}

func TestCoherence(t *testing.T) {
	// Of 12 uses of words and 12 of pairs, each word has 2 and each pair in a topic 2.
	texts := column("ant bee cow", "red tan blue", "ant bee cow\n\nred tan blue")
	m := learn(t, "", accrete.Spec{Text: []string{"text"}}, texts)
	want := math.Log((2.0/24)/(2.0/12*2.0/12)) / -math.Log(2.0/24)
	got := m.Tables()["components"].Column("coherence").Numbers
	if len(got) != 2 || !(math.Abs(got[0]-want)+math.Abs(got[1]-want) <= 1e-9) {
		t.Errorf("got %v; want %v twice", got, want)
	}
}

func inStep(name string, table *accrete.Table) *accrete.Table {
	table.Columns = append(table.Columns, accrete.Column{Name: "year", Text: slices.Repeat([]string{name}, table.Len())})
	return table
}

// wantShares checks the table steps, given the share of each topic by step.
func wantShares(t *testing.T, m *accrete.Model, ids []int, want map[string][]float64) {
	t.Helper()
	steps := m.Tables()["steps"]
	if steps.Len() != len(want)*len(ids) {
		t.Fatalf("the table steps has %d rows", steps.Len())
	}
	for row, step := range steps.Column("step").Text {
		theme := slices.Index(ids, int(steps.Column("component").Numbers[row]))
		if got := steps.Column("share").Numbers[row]; !(math.Abs(got-want[step][theme]) < 0.03) {
			t.Errorf("in %s, theme %d has the share %v; want %v", step, theme, got, want[step][theme])
		}
	}
}

func TestStepsFollowSharesAndWords(t *testing.T) {
	p := plant(20, 12)
	late := p.texts(300, 1, 2)
	for i, text := range late.Columns[0].Text {
		late.Columns[0].Text[i] = strings.ReplaceAll(text, "t1w0", "newcomer")
	}
	m := learn(t, "", accrete.Spec{Sequence: "year"}, inStep("1999", p.texts(400, 0, 0, 0, 1)), inStep("2000", late))
	ids := wantThemes(t, m, p, 0, 1, 2)
	wantShares(t, m, ids, map[string][]float64{"1999": {0.75, 0.25, 0}, "2000": {0, 0.5, 0.5}})
	words, row := m.Tables()["steps"].Column("words").Text, slices.Index(m.Summary().ComponentIDs, ids[1])
	if !strings.HasPrefix(words[row], "t1w0 ") || !strings.HasPrefix(words[3+row], "newcomer ") {
		t.Errorf("the topic's words went from %q to %q", words[row], words[3+row])
	}
}

func TestEndlessStreamKeepsTheBudgetAndTheLatestSteps(t *testing.T) {
	const budget, steps = 1 << 20, 1500
	p := plant(20, 12)
	m := learn(t, "", accrete.Spec{Sequence: "year", MaxMemory: budget})
	for step := range steps {
		table := p.texts(2, 0, 1)
		table.Columns[0].Text[0] += fmt.Sprintf(" once%d only%d", step, step)
		table.Weights = []float64{1e9, 1e9} // which soon makes the counts halve
		must(t, m.Learn(inStep(fmt.Sprint(step), table)))
		if size := m.Summary().Bytes; size > budget {
			t.Fatalf("after step %d, the model holds %d bytes", step, size)
		}
	}
	m = modeltest.Reload(t, m)
	got := predict(t, m, column("t0w0 t0w1", "t0w2 t0w3", "t1w0 t1w1")).Components
	if got[0] != got[1] || got[0] == got[2] {
		t.Errorf("got the topics %v", got)
	}
	if names := m.Tables()["steps"].Column("step").Text; names[0] == "0" || names[len(names)-1] != fmt.Sprint(steps-1) {
		t.Errorf("the steps run from %s to %s", names[0], names[len(names)-1])
	}
}

func TestOtherScripts(t *testing.T) {
	for name, texts := range map[string][]string{
		"Russian": {
			"Солнце звезда планета орбита комета",
			"армия солдат пушка атака фронт", "СОЛНЦЕ", "Пушка!",
		},
		"Chinese": {"太阳系行星轨道与彗星", "军队士兵大炮进攻前线", "行星", "士兵。"},
		"Hindi": {
			"सूरज तारा ग्रह कक्षा धूमकेतु",
			"सेना सैनिक तोप हमला मोर्चा", "ग्रह", "सैनिक",
		},
		"Japanese": {"太陽と惑星", "選手のゴール", "惑星", "ゴール"},
	} {
		m := learn(t, "", accrete.Spec{}, column(slices.Repeat(texts[:2], 20)...))
		if got := predict(t, m, column(texts...)).Components; got[0] == got[1] || !slices.Equal(got[:2], got[2:]) {
			t.Errorf("%s: got the topics %v", name, got)
		}
	}
}

func TestStopWords(t *testing.T) {
	spec := accrete.Spec{Params: accrete.Params{"stop_words": "Der, die"}}
	m := learn(t, "", spec, column("der Mond and the Sonne die Erde"))
	if got := m.Tables()["words"].Column("word").Text; !slices.Equal(got, []string{"erde", "mond", "sonne"}) {
		t.Errorf("got %v", got)
	}
}

func TestEventsSayWhyThereAreNoTopics(t *testing.T) {
	spec := accrete.Spec{Text: []string{"text"}}
	for want, m := range map[string]*accrete.Model{
		"`text`": learn(t, "", accrete.Spec{}, &accrete.Table{Columns: []accrete.Column{
			{Name: "x", Numbers: []float64{1, 2}},
		}}),
		"stop words": learn(t, "", spec, column("to be or not to be")),
		"too few":    learn(t, "", spec, column("apple", "pear")),
		"cover 0%":   learn(t, "sun 1 0\nmoon 0 1\n", spec, column("apple pear")),
	} {
		if got := m.Tables()["events"].Column("detail").Text; len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("got the events %q; want one with %q", got, want)
		}
	}
}

func TestWithoutRowsDropsRareWordsAndTheirOrder(t *testing.T) {
	p := plant(20, 12)
	m := learn(t, "", accrete.Spec{}, column("patient zebulon, zebulon, zebulon, zebulon, zebulon"), p.texts(60, 0, 1))
	bare, err := m.WithoutRows()
	must(t, err)
	if !strings.Contains(string(modeltest.Encode(m)), "zebulon") ||
		strings.Contains(string(modeltest.Encode(bare)), "zebulon") {
		t.Error("a word of one row should be in the whole model only")
	}
	got := predict(t, modeltest.Reload(t, bare), p.texts(2, 0, 1)).Components
	if got[0] == got[1] || slices.Contains(got, -1) {
		t.Errorf("got the topics %v", got)
	}
}

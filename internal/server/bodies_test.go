package server

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestFilesWithoutTheirLineBreaksAreRefused(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", fastModel)
	r.ok("PUT unsupervised", "{}")
	strip := strings.NewReplacer("\n", "", "\r", "").Replace
	for _, file := range []string{
		"size,shape\n1,2\n", "size;shape\r\nbig;2025-04-03\r\n", `"a","b"` + "\n" + `"1","2"`,
		"size,shape,colour\nbig,round,red\nsmall,round,blue\n", "1 1:0.5 2:3\n-1 1:0.2 2:4\n",
		"1 1:0.5 2:3\n0 1:0.2 2:4\n",
	} {
		r.refuses(http.StatusBadRequest, "POST unsupervised/learn", strip(file), "no line break", "--data-binary")
	}
	header, _, _ := strings.Cut(csvRows(1, 1), "\n")
	for range 2 { // before the model knows its columns, and after
		for _, honest := range []string{header, header + "\n", header + ",extra", header + ",2024\n"} {
			want(t, honest, r.object("POST m/learn", honest)["learned"], 0)
		}
		r.ok("POST m/learn", csvRows(1, 20))
	}
	for _, route := range []string{"learn", "predict", "labels", "forget", "forecast"} {
		for _, file := range []string{csvRows(2, 20), "b\n1\n2\n"} {
			r.refuses(http.StatusBadRequest, "POST m/"+route, strip(file), "no line break", "--data-binary")
		}
	}
	r.ok("POST m/predict", strip("{\"a\": 1}\n{\"a\": 2}\n"))
}

func TestAStrayArrayAddsNoColumns(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", `{"target": "y", "params": {"preset": "fast"}}`)
	rows := func(from, to int, more string) string {
		var text strings.Builder
		for i := from; i < to; i++ {
			fmt.Fprintf(&text, `{"a": %d.5, "y": "class %d"%s}`+"\n", i, i%2, more)
		}
		return text.String()
	}
	array := "[" + strings.Repeat("0.5, ", 600) + "]"
	stray := `{"a": ` + array + `, "y": "class 0"}` + "\n"
	for _, body := range []string{rows(0, 20, "") + stray + rows(20, 40, ""), stray} {
		got := r.object("POST m/learn", body)
		want(t, "dirty cells", got["dirty_cells"], 1)
	}
	r.ok("POST m/predict", `[{"id": 1, "a": `+array+`}, {"id": 2, "a": 3}]`)
	r.ok("POST m/labels", `{"id": 2, "y": "class 1"}`)
	want(t, "matched", r.object("POST m/labels", `{"id": 1, "y": "class 1"}`)["matched"], 1)
	want(t, "columns", len(r.model("m").Columns()), 2)

	for i := range 5 {
		r.ok("POST m/learn", rows(40+i, 41+i, `, "embedding": `+array))
	}
	want(t, "columns with a vector", len(r.model("m").Columns()), 602)
}

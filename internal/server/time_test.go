package server

import (
	"net/http"
	"testing"
)

func TestTimesDelaysAndHistories(t *testing.T) {
	r := newRig(t)
	r.refuses(http.StatusUnprocessableEntity, "PUT m", `{"target": "y", "time": "at", "delay": "soon"}`, "length of time")
	r.ok("PUT m", `{"target": "y", "time": "at", "delay": "48h", "sequence": "who", "params": {"preset": "fast"}}`)
	r.ok("POST m/learn", "at,who,y\n2025-04-20,a,up\n2025-04-20,b,up\n")
	r = r.restarted()
	described := r.object("GET m", "")
	want(t, "state", []any{described.at("spec", "time_delay"), described["pending"], described["entities"]}, "[2d 2 2]")

	p := r.object("POST m/predict", "id,at,who\n1,2025-04-25,a\n2,2025-04-21,a\n")
	want(t, "once the labels are due", p.at("predictions", 0, "prediction"), "up")
	want(t, "before", p.at("predictions", 1, "prediction"), nil)

	want(t, "late labels", r.object("POST m/labels", "id,y\n1,up\n")["matched"], 1)
	described = r.object("GET m", "")
	want(t, "a label that has come does not wait", []any{described["rows"], described["pending"]}, "[3 2]")
}

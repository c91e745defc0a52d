package server

import (
	"net/http"
	"testing"
)

func TestForecast(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", `{"target": "y", "time": "month", "sequence": "shop", "ahead": 2}`)
	r.refuses(http.StatusUnprocessableEntity, "POST m/forecast", "", "learn more rows")
	r.ok("POST m/learn", "month,shop,price,y\n2024-11-30,a,1,5\n2024-12-31,a,2,5\n2025-01-31,a,3,5\n")

	plain := r.object("POST m/forecast?quantiles=0.5", "")
	want(t, "the first time", plain.at("forecasts", 0, "month"), "2025-02-28")
	want(t, "the median", plain.at("forecasts", 1, "q0.5"), 5)
	want(t, "notes without the price", len(plain["notes"].([]any)), 1)

	planned := r.object("POST m/forecast?steps=1", `[{"month": "2025-02-28", "shop": "a", "price": 2}]`)
	want(t, "rows", len(planned["forecasts"].([]any)), 1)
	want(t, "notes with the price", planned["notes"], nil)
	dirty := r.object("POST m/forecast", `[{"month": "2025-02-28", "shop": "a", "price": "free"}]`)
	want(t, "dirty cells", []any{dirty["dirty_cells"], len(dirty["dirty_examples"].([]any))}, []any{1, 1})
	r.refuses(http.StatusUnprocessableEntity, "POST m/forecast", `[{"price": 2}]`, "the time that it is for")
}

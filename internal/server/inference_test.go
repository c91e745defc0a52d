package server

import (
	"encoding/json"
	"math"
	"net/http"
	"strconv"
	"testing"
)

func TestTensorsGiveTheSameAnswersAsRows(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", fastModel)
	r.ok("POST m/learn", csvRows(1, 200))
	rows := r.object("POST m/predict", `[{"a": 0.7, "b": 0.2}, {"a": null, "b": 0.9}]`)
	wanted := []float64{rows.number("predictions", 0, "p_above"), rows.number("predictions", 1, "p_above")}
	for _, inputs := range []string{
		`{"name": "b", "datatype": "FP64", "shape": [2], "data": [0.2, 0.9]}, ` +
			`{"name": "a", "datatype": "FP32", "shape": [2, 1], "data": [[0.699999988079071], [NaN]]}`,
		`{"name": "NaN \" NaN", "datatype": "FP64", "shape": [2, 2], "data": [0.7, 0.2, -Infinity, 0.9]}`,
		`{"name": "x", "datatype": "BYTES", "shape": [2, 2], "data": ["0.7", "0.2", "", "0.9"]}`,
	} {
		request := `{"id": "7", "outputs": [{"name": "p_above"}], "inputs": [` + inputs + `]}`
		got := r.object("POST /v2/models/m/versions/1/infer", request)
		want(t, inputs, []any{got["id"], got.at("outputs", 0, "data")}, []any{"7", wanted})
	}

	header := `{"parameters": {"binary_data_output": true},` +
		`"inputs": [{"name": "x", "datatype": "FP32", "shape": [2, 2], "parameters": {"binary_data_size": 16}}]}`
	body := []byte(header)
	for _, v := range []float64{0.7, 0.2, math.NaN(), 0.9} {
		body = little.AppendUint32(body, math.Float32bits(float32(v)))
	}
	got := r.with("Inference-Header-Content-Length", strconv.Itoa(len(header))).ok("POST /v2/models/m/infer", string(body))
	length, err := strconv.Atoi(got.header.Get("Inference-Header-Content-Length"))
	must(t, err)
	var described object
	must(t, json.Unmarshal(got.body[:length], &described))
	want(t, "labels", string(got.body[length:][:18]), "\x05\x00\x00\x00above\x05\x00\x00\x00below")
	second := rows.at("predictions", 0, described.at("outputs", 1, "name"))
	want(t, "second output", math.Float64frombits(little.Uint64(got.body[length+18:])), second)
}

func TestTensorsGetTheFindingsOfRows(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", fastModel)
	r.ok("POST m/learn", csvRows(1, 200))
	inputs := `"inputs": [{"name": "a", "datatype": "BYTES", "shape": [3], "data": ["lots", "0.5", "few"]}]`
	got := r.object("POST /v2/models/m/infer", "{"+inputs+"}")
	want(t, "dirty cells", got.at("parameters", "dirty_cells"), 2)
	want(t, "absent columns", got.at("parameters", "absent_columns"), "b")
	want(t, "examples", got.at("parameters", "dirty_examples"),
		`row 1, column "a": "lots" is not a usable number; row 3, column "a": "few" is not a usable number`)
	r.refuses(http.StatusUnprocessableEntity, "POST /v2/models/m/infer", `{"parameters": {"strict": true}, `+inputs+"}",
		"lots")

	clean := r.object("POST /v2/models/m/infer", `{"inputs": [{"datatype": "FP64", "shape": [1, 2], "data": [1, 0]}]}`)
	want(t, "parameters of clean rows", clean["parameters"], object{"version": got.at("parameters", "version")})
}

func TestBadTensorsAreRefused(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", fastModel)
	r.ok("POST m/learn", csvRows(1, 20))
	for input, phrase := range map[string]string{
		`"datatype": "FP64", "shape": [3], "data": [1, 2]`:                           "3 elements",
		`"datatype": "FP64", "shape": [1], "data": [1, 2]`:                           "1 elements",
		`"datatype": "FP64", "shape": [1], "data": ["x"]`:                            "not of type FP64",
		`"datatype": "FP8", "shape": [1], "data": [1]`:                               "datatype",
		`"datatype": "FP64", "shape": [-1], "data": [1]`:                             "shape",
		`"datatype": "FP64", "shape": [4294967296, 4294967296], "data": []`:          "cells",
		`"datatype": "FP64", "shape": [1, 3], "data": [1, 2, 3]`:                     "2 inputs",
		`"datatype": "BYTES", "shape": [1], "parameters": {"binary_data_size": 100}`: "0 bytes are left",
	} {
		request := `{"inputs": [{"name": "a", ` + input + `}]}`
		r.refuses(http.StatusBadRequest, "POST /v2/models/m/infer", request, phrase, `"error"`)
	}
	header := `{"inputs": [{"name": "a", "datatype": "BYTES", "shape": [1], "parameters": {"binary_data_size": 5}}]}`
	sized := r.with("Inference-Header-Content-Length", strconv.Itoa(len(header)))
	sized.refuses(http.StatusBadRequest, "POST /v2/models/m/infer", header+"\xff\xff\xff\xffx", "middle of an element")
	r.with("Inference-Header-Content-Length", strconv.Itoa(len(header))).
		refuses(http.StatusBadRequest, "POST /v2/models/m/infer", header+"\x01\x00\x00\x00\xe9", "element 1 is not UTF-8")
	overlong := r.with("Inference-Header-Content-Length", "9999")
	overlong.refuses(http.StatusBadRequest, "POST /v2/models/m/infer", header, "only")
	r.refuses(http.StatusBadRequest, "POST /v2/models/m/infer", `{"inputs": []}`, "no inputs")
	r.refuses(http.StatusNotFound, "GET /v2/models/other/ready", "")
}

func TestATensorOfIDsMeetsItsLabels(t *testing.T) {
	r := newRig(t)
	r.ok("PUT m", fastModel)
	r.ok("POST m/learn", csvRows(1, 20))
	got := r.object("POST /v2/models/m/infer", `{"inputs": [
		{"name": "a", "datatype": "FP64", "shape": [2], "data": [0, 1]},
		{"name": "id", "datatype": "INT64", "shape": [2], "data": [7, 8]}]}`)
	want(t, "remembered", got.at("parameters", "remembered"), 2)
	want(t, "matched", r.labels("m", "id,y\n8,above")["matched"], 1)
}

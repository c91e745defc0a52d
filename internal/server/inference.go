package server

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"example.com/accrete"
	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/cluster/refusal"
)

// A model always has this one version, which keeps learning.
const onlyVersion = "1"

type health map[string]any

func (s *Server) live(context.Context, *call, *struct{}) (*reply[health], error) {
	return &reply[health]{health{"live": true}}, nil
}

type readyInput struct {
	For string `query:"for" enum:"predict" doc:"With predict, a full storage does not count"`
}

func (s *Server) ready(_ context.Context, _ *call, in *readyInput) (*reply[health], error) {
	if err := s.node.Health(); err != nil && (in.For == "" || !errors.Is(err, refusal.ErrFull)) {
		return nil, newProblem(http.StatusServiceUnavailable, "%v", err)
	}
	return &reply[health]{health{"ready": true}}, nil
}

func (s *Server) modelReady(ctx context.Context, c *call, _ *Named) (*reply[health], error) {
	_, err := c.model.Serving(ctx)
	return &reply[health]{health{"name": c.model.Name(), "ready": true}}, err
}

type serverMetadata struct {
	Name       string   `json:"name"`
	Version    string   `json:"version"`
	Extensions []string `json:"extensions"`
}

func (s *Server) describeServer(context.Context, *call, *struct{}) (*reply[serverMetadata], error) {
	return &reply[serverMetadata]{serverMetadata{"accrete", s.config.Version, []string{"binary_tensor_data"}}}, nil
}

type modelMetadata struct {
	Name     string           `json:"name"`
	Versions []string         `json:"versions"`
	Platform string           `json:"platform"`
	Inputs   []tensorMetadata `json:"inputs"`
	Outputs  []tensorMetadata `json:"outputs"`
}

type tensorMetadata struct {
	Name     string `json:"name"`
	Datatype string `json:"datatype"`
	Shape    []int  `json:"shape"`
}

// inputsOf describes a tensor for each column that predictions depend on.
func inputsOf(model *accrete.Model) []tensorMetadata {
	datatypes := map[string]string{
		"number": "FP64", "boolean": "BOOL",
		"category": "BYTES", "time": "BYTES", "text": "BYTES", "task": "BYTES", "sequence": "BYTES",
	}
	inputs := []tensorMetadata{}
	for _, c := range model.Columns() {
		if datatype := datatypes[c.Type]; datatype != "" {
			inputs = append(inputs, tensorMetadata{c.Name, datatype, []int{-1}})
		}
	}
	return inputs
}

func (s *Server) describeTensors(ctx context.Context, c *call, _ *Named) (*reply[modelMetadata], error) {
	model, err := c.model.Answering(ctx, "")
	if err != nil {
		return nil, err
	}
	none, err := model.Predict(new(accrete.Table))
	if err != nil {
		return nil, err
	}
	m := modelMetadata{Name: c.model.Name(), Versions: []string{onlyVersion}, Platform: "accrete_" + model.Kind().Name}
	m.Inputs = inputsOf(model.Model)
	for _, column := range none.Table().Columns {
		m.Outputs = append(m.Outputs, tensorMetadata{column.Name, datatypeOf(&column), []int{-1}})
	}
	return &reply[modelMetadata]{m}, nil
}

type inferRequest struct {
	ID         string `json:"id"`
	Parameters struct {
		Binary  bool            `json:"binary_data_output"`
		Horizon accrete.Horizon `json:"horizon"`
		Level   float64         `json:"level"`
		Strict  bool            `json:"strict"`

		Remember *bool `json:"remember"`

		Decimal   string `json:"decimal"`
		DateOrder string `json:"date_order"`
	} `json:"parameters"`
	Inputs  []tensor        `json:"inputs"`
	Outputs []outputRequest `json:"outputs"`
}

type outputRequest struct {
	Name       string `json:"name"`
	Parameters struct {
		Binary *bool `json:"binary_data"`
	} `json:"parameters"`
}

type inferResponse struct {
	Model   string   `json:"model_name"`
	Version string   `json:"model_version"`
	ID      string   `json:"id,omitempty"`
	Outputs []tensor `json:"outputs"`

	Parameters map[string]any `json:"parameters,omitempty"`
}

type inferReply struct {
	ContentType  string `header:"Content-Type"`
	HeaderLength string `header:"Inference-Header-Content-Length" doc:"Of the JSON, if binary tensors follow it"`
	Body         []byte
}

func (s *Server) infer(ctx context.Context, c *call, in *struct {
	Named
	HeaderLength int `header:"Inference-Header-Content-Length" default:"-1" doc:"Of the JSON before binary tensors"`
},
) (*inferReply, error) {
	header, binary := c.body, []byte(nil)
	if in.HeaderLength > len(c.body) {
		return nil, malformed("Inference-Header-Content-Length is %d, but the body has only %d bytes; "+
			"give the length of its JSON", in.HeaderLength, len(c.body))
	} else if in.HeaderLength >= 0 {
		header, binary = c.body[:in.HeaderLength], c.body[in.HeaderLength:]
	}
	var request inferRequest
	if err := json.Unmarshal(withoutBareNumbers(header), &request); err != nil {
		return nil, malformed("the body is not an inference request (%v); send an object with a list of inputs", err)
	}
	served, err := c.model.Answering(ctx, "")
	if err != nil {
		return nil, err
	}
	model := served.Model
	t, err := tableOf(request.Inputs, binary, model)
	if err != nil {
		return nil, err
	}
	t.Decimal, t.DateOrder = request.Parameters.Decimal, request.Parameters.DateOrder
	asked := &request.Parameters
	p, err := c.predict(model, t, accrete.Query{Horizon: asked.Horizon, Level: asked.Level, Strict: asked.Strict})
	if err != nil {
		return nil, err
	}
	parameters := findingsOf(p)
	parameters["version"] = served.Version(p)
	if ids := t.Column("id"); ids != nil && c.model.Remembers() && (asked.Remember == nil || *asked.Remember) {
		kept := predictExtras{Remembered: new(int)}
		if err := kept.remember(ctx, c, served, cluster.Predicted{Rows: t, IDs: ids, Prediction: p}); err != nil {
			return nil, err
		}
		if parameters["remembered"] = *kept.Remembered; kept.Notes != nil {
			parameters["notes"] = strings.Join(kept.Notes, "; ")
		}
	}
	return request.respond(c.model, parameters, p)
}

// findingsOf returns what /v1 reports, under the same names. The protocol's parameters cannot be lists.
func findingsOf(p *accrete.Prediction) map[string]any {
	found, parameters := p.Findings, map[string]any{}
	if found.DirtyCells > 0 {
		parameters["dirty_cells"] = found.DirtyCells
	}
	for name, list := range map[string][]string{
		"dirty_examples": found.Examples, "absent_columns": found.Absent, "unlike_columns": found.Unlike,
	} {
		if len(list) > 0 && p.Len() > 0 {
			parameters[name] = strings.Join(list, "; ")
		}
	}
	return parameters
}

func (r *inferRequest) respond(
	model *cluster.Model, parameters map[string]any, p *accrete.Prediction,
) (*inferReply, error) {
	answers := p.Table()
	if len(r.Outputs) == 0 {
		for _, column := range answers.Columns {
			r.Outputs = append(r.Outputs, outputRequest{Name: column.Name})
		}
	}
	response := inferResponse{Model: model.Name(), Version: onlyVersion, ID: r.ID, Parameters: parameters}
	var binary []byte
	isBinary := false
	for i, output := range r.Outputs {
		at := slices.IndexFunc(answers.Columns, func(c accrete.Column) bool { return c.Name == output.Name })
		if at < 0 || i >= len(answers.Columns) {
			return nil, malformed("the model has no output %.60q, or one is asked for twice; its metadata lists them",
				output.Name)
		}
		column := &answers.Columns[at]
		t := tensor{tensorMetadata: tensorMetadata{column.Name, datatypeOf(column), []int{answers.Len()}}}
		if asked := output.Parameters.Binary; asked == nil && r.Parameters.Binary || asked != nil && *asked {
			binary, isBinary = t.writeBinary(binary, column), true
		} else {
			t.writeJSON(column)
		}
		response.Outputs = append(response.Outputs, t)
	}
	header, err := json.Marshal(response)
	if isBinary {
		return &inferReply{fileType, strconv.Itoa(len(header)), append(header, binary...)}, err
	}
	return &inferReply{ContentType: jsonType, Body: header}, err
}

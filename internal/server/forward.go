package server

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"net/http"
)

// statusNotHere is never sent to a client. It ends a request that was passed to a
// node which does not learn the model either.
const statusNotHere = -1

// An envelope is a line of JSON before the body of a request or response that goes
// between nodes. They trust each other, as whoever can send one can write the log.
type envelope struct {
	Method string      `json:"method,omitempty"`
	URL    string      `json:"url,omitempty"`
	Token  Token       `json:"token,omitzero"`
	From   string      `json:"from,omitempty"`
	Status int         `json:"status,omitempty"`
	Header http.Header `json:"header"`
}

func (e *envelope) seal(body []byte) []byte {
	line, _ := json.Marshal(e) // it holds only strings and a number
	return append(append(line, '\n'), body...)
}

func (e *envelope) open(message []byte) (body []byte, err error) {
	line, body, _ := bytes.Cut(message, []byte{'\n'})
	return body, json.Unmarshal(line, e)
}

// forward has another node answer a request.
func (s *Server) forward(ctx context.Context, node string, c *call, r *http.Request) (status int, err error) {
	request := envelope{Method: r.Method, URL: r.URL.RequestURI(), Token: c.token, From: c.from, Header: r.Header.Clone()}
	request.Header.Del("Authorization")
	message, err := s.node.Ask(ctx, node, request.seal(c.body))
	if err != nil {
		return 0, err
	}
	var response envelope
	body, err := response.open(message)
	if err != nil {
		return 0, err
	}
	c.accounted = true
	maps.Copy(c.reply.Header(), response.Header)
	c.reply.WriteHeader(response.Status)
	_, _ = c.reply.Write(body) // the client has gone
	return response.Status, nil
}

// answer is the other end of forward.
func (s *Server) answer(ctx context.Context, message []byte) []byte {
	var request envelope
	body, err := request.open(message)
	if err != nil {
		return nil
	}
	ctx = context.WithValue(ctx, callKey{}, &call{token: request.Token, from: request.From, body: body, forwarded: true})
	r, err := http.NewRequestWithContext(ctx, request.Method, request.URL, http.NoBody)
	if err != nil {
		return nil
	}
	maps.Copy(r.Header, request.Header)
	w := recorder{envelope: envelope{Header: http.Header{}}}
	if s.mux.ServeHTTP(&w, r); w.Status == 0 {
		return nil
	}
	return w.seal(w.body.Bytes())
}

// A recorder is an [http.ResponseWriter] that keeps the response.
type recorder struct {
	envelope
	body bytes.Buffer
}

func (r *recorder) Header() http.Header { return r.envelope.Header }

func (r *recorder) WriteHeader(status int) { r.Status = status }

func (r *recorder) Write(p []byte) (int, error) {
	if r.Status == 0 {
		r.Status = http.StatusOK
	}
	return r.body.Write(p)
}

package server

import (
	"context"
	"crypto/sha256"
	"errors"
	"net/http"
	"strings"

	"example.com/accrete/internal/server/audit"
)

// An Access is what a token allows, or what a route needs.
type Access string

// The kinds of access.
const (
	Predict Access = "predict" // predict, and leave ids for labels
	Read    Access = "read"    // predict, and see all but what holds rows and the audit log
	Write   Access = "write"   // everything
	Site    Access = "site"    // push and withdraw one site of one model, and pull that model

	anybody  Access = ""
	anyToken Access = "any"
)

// A Token is a secret and what it allows.
type Token struct {
	Secret string `json:"-"`
	Name   string `json:"name" doc:"What the audit log calls it"`
	Access Access `json:"access" enum:"write,read,predict,site"`
	Model  string `json:"model,omitempty" doc:"The only model that it covers, or a prefix and *"`
	Site   string `json:"site,omitempty" doc:"Only for a site's token"`
}

func (t *Token) isScoped() bool { return t.Model != "" }

func (t *Token) covers(model string) bool {
	if prefix, ok := strings.CutSuffix(t.Model, "*"); ok && t.Access != Site {
		return strings.HasPrefix(model, prefix)
	}
	return !t.isScoped() || t.Model == model
}

// A keyring finds tokens by the hashes of their secrets, so that the time taken shows nothing of those.
type keyring map[[sha256.Size]byte]Token

func newKeyring(tokens []Token) *keyring {
	k := keyring{}
	for _, t := range tokens {
		k[sha256.Sum256([]byte(t.Secret))] = t
	}
	return &k
}

// ReloadTokens replaces the server's tokens with those that read returns. If it fails or returns
// none, the server keeps those that it has, and reports that.
func (s *Server) ReloadTokens(ctx context.Context, read func() ([]Token, error)) {
	tokens, err := read()
	if err == nil && len(tokens) == 0 {
		err = errors.New("there are no tokens")
	}
	event := audit.Event{Action: "reload-tokens", Outcome: audit.Done}
	if err != nil {
		event.Outcome = audit.Refused
		s.metrics.staleTokens.Set(1)
		s.config.Log.Error("cannot reload the tokens, so the old ones still hold", "error", err)
	} else {
		s.tokens.Store(newKeyring(tokens))
		s.metrics.staleTokens.Set(0)
		s.config.Log.Info("reloaded the tokens", "tokens", len(tokens))
	}
	s.audit.Record(ctx, event)
}

// identify returns the token that a request bears.
func (s *Server) identify(r *http.Request) (Token, error) {
	known := *s.tokens.Load()
	if len(known) == 0 {
		return Token{Name: "anonymous", Access: Write}, nil
	}
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return Token{}, newProblem(http.StatusUnauthorized,
			"this server needs a token; send the header Authorization: Bearer TOKEN")
	}
	if token, ok := known[sha256.Sum256([]byte(strings.TrimSpace(secret)))]; ok {
		return token, nil
	}
	return Token{}, newProblem(http.StatusUnauthorized,
		"this server does not know the token; check it with whoever runs the server")
}

func (s *Server) addTokenRoutes() {
	handle(s, route{
		id: "token", at: "GET /v1/token", tag: "service", access: anyToken, filters: true,
		summary: "Describe the request's token", doc: "On a server without tokens, everybody has write access.",
	}, func(_ context.Context, c *call, _ *struct{}) (*reply[Token], error) {
		return &reply[Token]{c.token}, nil
	})
}

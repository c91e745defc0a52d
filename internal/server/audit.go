package server

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"strings"
	"time"

	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/server/audit"
)

// A recording is how a route's requests enter the audit log. A denied one always does.
type recording int

const (
	byAccess recording = iota // one by one if it needs write or site access, and else not
	summed
	unrecorded
)

// account puts a request in the audit log, once. It is given the handler's reply before that is
// sent, so that whatever was acknowledged is recorded.
func (s *Server) account(ctx context.Context, r *route, c *call, out any, status int) {
	how := r.recording
	switch denied := audit.OutcomeOf(status) == audit.Denied; {
	case c.accounted:
		return
	case denied:
		how = byAccess
	case c.event.Rows > 0 && r.access == Predict: // it left ids
		how = summed
	case r.access != Write && r.access != Site:
		how = unrecorded
	}
	if c.accounted = true; how == unrecorded {
		return
	}
	e := c.eventOf(r, status)
	others := note(&e, out)
	if how == summed {
		s.audit.Add(e)
		return
	}
	s.audit.Record(ctx, e)
	for name, removal := range others {
		e.Model, e.Other, e.Rows = name, c.model.Name(), removal.Removed
		s.audit.Record(ctx, e)
	}
}

// eventOf takes nothing from the query or the body, nor the id of a prediction, as those may be personal.
func (c *call) eventOf(r *route, status int) audit.Event {
	path := func(name string) string { return fmt.Sprintf("%.*s", cluster.MaxNameBytes, c.request.PathValue(name)) }
	e := c.event
	e.Token, e.Action, e.Outcome = c.token.Name, r.id, audit.OutcomeOf(status)
	e.From, _, _ = net.SplitHostPort(c.from) // which is empty if it has no address
	e.Model, e.Site, e.Table = path("name"), path("site"), path("table")
	if e.Other = cmp.Or(path("other"), fmt.Sprintf("%.*s", cluster.MaxNameBytes, e.Other)); e.Outcome != audit.Done {
		e.Status = status
	}
	if strings.Contains(r.at, "/snapshots/") {
		e.Snapshot = path("id")
	}
	return e
}

// note adds what a reply says was done, and returns what it says of other models.
func note(e *audit.Event, out any) map[string]cluster.Removal {
	switch out := out.(type) {
	case *reply[learned]:
		if !out.Body.Duplicate {
			e.Rows = out.Body.Learned
		}
	case *reply[labelled]:
		if !out.Body.Duplicate {
			e.Rows = out.Body.Learned
		}
	case *reply[cluster.Site]:
		e.Rows = out.Body.Rows
	case *reply[cluster.Snapshot]:
		e.Snapshot, e.Version, e.Pinned = out.Body.ID, out.Body.Version, out.Body.Pinned
	case *reply[cluster.Listing]:
		e.Snapshot, e.Version = cmp.Or(e.Snapshot, out.Body.Serving), out.Body.Version
	case *reply[cluster.Forgetting]:
		if !out.Body.Duplicate {
			e.Rows = out.Body.Removed
		}
		return out.Body.Others
	}
	return nil
}

// AuditRequest is the part of a request that picks a page of the audit log.
type AuditRequest struct {
	Since string `query:"since" doc:"The earliest time, as in 2030-01-31 or 2030-01-31T12:00:00Z"`
	After string `query:"after" doc:"The next of the page before"`
	Limit int    `query:"limit" default:"100" minimum:"1" maximum:"1000" doc:"The most events on the page"`
}

func (s *Server) addAuditRoutes() {
	const tag = "audit"
	handle(s, route{
		id: "audit", at: "GET /v1/audit", tag: tag, access: Write, filters: true, recording: unrecorded,
		summary: "Read the audit log", doc: "The oldest event is first.",
	}, func(ctx context.Context, c *call, in *AuditRequest) (*reply[audit.Page], error) {
		return s.readAudit(ctx, c, in, "")
	})
	handle(s, route{
		id: "model-audit", at: "GET /v1/models/{name}/audit", tag: tag, access: Write, recording: unrecorded,
		reach: noOther, summary: "Read a model's audit log",
		doc: "It has every model that has had this name, deleted or not.",
	}, func(ctx context.Context, c *call, in *struct {
		Named
		AuditRequest
	},
	) (*reply[audit.Page], error) {
		return s.readAudit(ctx, c, &in.AuditRequest, in.Name)
	})
}

func (s *Server) readAudit(ctx context.Context, c *call, in *AuditRequest, model string) (*reply[audit.Page], error) {
	q := audit.Query{Model: model, Limit: in.Limit}
	var err error
	if q.After, err = audit.ParsePosition(in.After); err != nil {
		return nil, refused("`after` is %.60q; give the `next` of an earlier page", in.After)
	}
	if in.Since != "" {
		// The plus sign of a time zone is a space unless it was escaped.
		if q.Since, err = time.Parse(time.RFC3339, strings.ReplaceAll(in.Since, " ", "+")); err != nil {
			q.Since, err = time.Parse(time.DateOnly, in.Since)
		}
		if err != nil {
			return nil, refused("`since` is %.60q; write it as 2030-01-31 or 2030-01-31T12:00:00Z", in.Since)
		}
	}
	q.Keep = func(e *audit.Event) bool {
		if !c.token.covers(e.Other) {
			e.Other = ""
		}
		return !c.token.isScoped() || e.Model != "" && c.token.covers(e.Model)
	}
	page, err := s.audit.Read(ctx, q)
	if err != nil {
		return nil, newProblem(http.StatusServiceUnavailable, "the audit log cannot be read (%v); try again", err)
	}
	return &reply[audit.Page]{page}, nil
}

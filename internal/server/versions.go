package server

import (
	"cmp"
	"context"
	"net/http"

	"example.com/accrete/internal/cluster"
)

func (s *Server) addVersionRoutes() {
	const tag, limit = "versions", 1 << 16
	handle(s, route{
		id: "snapshots", at: "GET /v1/models/{name}/snapshots", tag: tag, access: Read, place: whereverKnown,
		summary: "List the snapshots", doc: "The oldest is first.",
	}, s.snapshots)
	handle(s, route{
		id: "snapshot", at: "POST /v1/models/{name}/snapshots", tag: tag, access: Write, place: whereLearned, limit: limit,
		summary: "Take a snapshot", doc: "It has every row acknowledged before.", status: http.StatusCreated,
		reach: noOther,
	}, s.snapshot)
	handle(s, route{
		id: "change-snapshot", at: "PUT /v1/models/{name}/snapshots/{id}", tag: tag, access: Write, place: whereverKnown,
		limit: limit, summary: "Name or pin a snapshot", doc: "What the body leaves out stays as it is.",
		reach: noOther,
	}, s.changeSnapshot)
	handle(s, route{
		id: "delete-snapshot", at: "DELETE /v1/models/{name}/snapshots/{id}", tag: tag, access: Write, place: whereverKnown,
		summary: "Delete a snapshot", doc: "One that is being served cannot be.",
		reach: noOther,
	}, s.deleteSnapshot)
	handle(s, route{
		id: "download-snapshot", at: "GET /v1/models/{name}/snapshots/{id}/file", tag: tag, access: Write,
		place: whereverKnown, gives: fileContent, summary: "Download a snapshot", doc: "It holds training rows.",
		reach: noOther,
	}, s.downloadSnapshot)
	handle(s, route{
		id: "rollback", at: "POST /v1/models/{name}/snapshots/{id}/rollback", tag: tag, access: Write, place: whereLearned,
		summary: "Roll back to a snapshot", doc: "What it replaces becomes a snapshot too.",
		reach: noOther,
	}, s.rollBack)
	handle(s, route{
		id: "pin", at: "PUT /v1/models/{name}/serving", tag: tag, access: Write, place: whereverKnown, limit: limit,
		summary: "Serve a snapshot", doc: "Predictions stay on it, while the model goes on learning.",
		reach: noOther,
	}, s.pin)
	handle(s, route{
		id: "unpin", at: "DELETE /v1/models/{name}/serving", tag: tag, access: Write, place: whereverKnown,
		summary: "Serve the latest version", doc: "Predictions follow the learning again.",
		reach: noOther,
	}, s.unpin)
	handle(s, route{
		id: "compare", at: "GET /v1/models/{name}/compare/{other}", tag: tag, access: Read, place: whereLearned,
		summary: "Compare two models", doc: "A paired test on the latest rows that both were scored on.",
	}, s.compare)
	handle(s, route{
		id: "promote", at: "POST /v1/models/{name}/promote/{other}", tag: tag, access: Write, place: whereLearned,
		summary: "Promote a follower",
		doc:     "The model continues from the follower and serves it, after taking a snapshot of what that replaces.",
		reach:   noOther,
	}, s.promote)
	handle(s, route{
		id: "prediction", at: "GET /v1/models/{name}/predictions/{id}", tag: tag, access: Write, place: whereLearned,
		summary: "Look up a prediction", doc: "The latest with the id: its inputs, answer, version and any label.",
		reach: leadersLog,
	}, s.prediction)
}

// Versioned is the part of a request that chooses which state of a model answers.
type Versioned struct {
	Snapshot string `query:"snapshot" doc:"The id, name or version of a snapshot that is to answer"`
}

// OfSnapshot is a request about one snapshot.
type OfSnapshot struct {
	Named
	ID string `path:"id" doc:"The snapshot's id, name or version"`
}

type snapshotList struct {
	Snapshots []cluster.Snapshot `json:"snapshots"`
}

func (s *Server) snapshots(ctx context.Context, c *call, _ *Named) (*reply[snapshotList], error) {
	all, err := c.model.Snapshots(ctx)
	return &reply[snapshotList]{snapshotList{all}}, err
}

func (s *Server) snapshot(ctx context.Context, c *call, in *struct {
	Named
	Body *cluster.SnapshotChange
},
) (*reply[cluster.Snapshot], error) {
	taken, err := c.model.TakeSnapshot(ctx, *cmp.Or(in.Body, new(cluster.SnapshotChange)))
	return &reply[cluster.Snapshot]{taken}, err
}

func (s *Server) changeSnapshot(ctx context.Context, c *call, in *struct {
	OfSnapshot
	Body cluster.SnapshotChange
},
) (*reply[cluster.Snapshot], error) {
	changed, err := c.model.ChangeSnapshot(ctx, in.ID, in.Body)
	return &reply[cluster.Snapshot]{changed}, err
}

func (s *Server) deleteSnapshot(ctx context.Context, c *call, in *OfSnapshot) (*struct{}, error) {
	return nil, c.model.DeleteSnapshot(ctx, in.ID)
}

func (s *Server) downloadSnapshot(ctx context.Context, c *call, in *OfSnapshot) (*fileReply, error) {
	file, err := c.model.SnapshotFile(ctx, in.ID)
	return attachment(c.model.Name()+"-"+in.ID, file), err
}

func (s *Server) rollBack(ctx context.Context, c *call, in *OfSnapshot) (*reply[cluster.Listing], error) {
	return s.brief(ctx, c, c.model.RollBack(ctx, in.ID))
}

type pinning struct {
	Snapshot string `json:"snapshot" minLength:"1" doc:"Its id, name or version"`
}

func (s *Server) pin(ctx context.Context, c *call, in *struct {
	Named
	Body pinning
},
) (*reply[cluster.Listing], error) {
	return s.brief(ctx, c, c.model.Serve(ctx, in.Body.Snapshot))
}

func (s *Server) unpin(ctx context.Context, c *call, _ *Named) (*reply[cluster.Listing], error) {
	return s.brief(ctx, c, c.model.Serve(ctx, ""))
}

func (s *Server) prediction(ctx context.Context, c *call, in *struct {
	Named
	ID string `path:"id" doc:"The id that the row had"`
},
) (*reply[cluster.Remembered], error) {
	found, err := c.model.Find(ctx, in.ID)
	return &reply[cluster.Remembered]{found}, err
}

package server

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"mime"
	"net/http"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"example.com/accrete/internal/cluster"
)

const fileType = "application/octet-stream"

var fileContent = content(&huma.Schema{Type: huma.TypeString, Format: "binary"}, fileType)

func (s *Server) addFileRoutes() {
	const tag = "files"
	download := operation("download", http.MethodGet, modelPath+"/file", tag, "Download the model's file",
		"It holds training rows, unless the model is merged from sites; only then may one of those sites download it.")
	download.Responses = answers("The model's file", fileContent)
	handle(s, route{access: Site, place: whereServed, Operation: download}, s.download)

	upload := operation("upload", http.MethodPut, modelPath+"/file", tag, "Upload a model's file",
		"Creates the model, or has it continue from the file after taking a snapshot.")
	upload.RequestBody = &huma.RequestBody{Required: true, Content: fileContent}
	handle(s, route{access: Write, limit: s.config.MaxFile, place: whereLearned, prepare: s.createForUpload, Operation: upload}, s.upload)

	table := operation("table", http.MethodGet, modelPath+"/tables/{table}", tag, "Get one of the model's tables", "Some tables hold training rows.")
	table.Responses = answers("The table", content(&huma.Schema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{"rows": rowsSchema}}, jsonType))
	handle(s, route{access: Write, place: whereServed, Operation: table}, s.table)

	handle(s, route{access: Read, place: whereverKnown, Operation: operation("snapshots", http.MethodGet, modelPath+"/snapshots", tag,
		"List the snapshots", "The oldest is first.")}, s.snapshots)
	snapshot := operation("snapshot", http.MethodPost, modelPath+"/snapshots", tag, "Take a snapshot", "It has every row acknowledged before.")
	snapshot.DefaultStatus = http.StatusCreated
	handle(s, route{access: Write, place: whereLearned, Operation: snapshot}, s.snapshot)
	handle(s, route{access: Write, place: whereLearned, Operation: operation("rollback", http.MethodPost, modelPath+"/snapshots/{id}/rollback", tag,
		"Roll back to a snapshot", "What it replaces becomes a snapshot too.")}, s.rollBack)
}

type fileReply struct {
	ContentType string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Body        []byte
}

func (s *Server) download(ctx context.Context, c *call, _ *Named) (*fileReply, error) {
	if c.token.Access != Write && c.model.Plan().Shards > 0 {
		return nil, newProblem(http.StatusForbidden, "this model's file holds training rows; use the write token")
	}
	model, err := c.model.Latest(ctx)
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	err = model.Encode(&file)
	return &fileReply{fileType, mime.FormatMediaType("attachment", map[string]string{"filename": c.model.Name() + ".acc"}), file.Bytes()}, err
}

// createForUpload checks the file, and makes the model if there is none, so that it
// has a home for the upload to go to.
func (s *Server) createForUpload(ctx context.Context, c *call, name string) error {
	model, err := s.node.ReadModel(c.body)
	if err != nil {
		return err
	}
	if _, err = s.node.Model(ctx, name); errors.Is(err, cluster.ErrNotFound) {
		_, _, err = s.node.Create(ctx, name, cluster.Plan{Learner: model.Kind().Name, Spec: model.Spec(), Shards: 1})
	}
	return err
}

func (s *Server) upload(ctx context.Context, c *call, _ *Named) (*reply[listing], error) {
	if err := c.model.Restore(ctx, c.body); err != nil {
		return nil, err
	}
	return &reply[listing]{s.listings(ctx, c.model)[0]}, nil
}

func (s *Server) table(ctx context.Context, c *call, in *struct {
	Named
	Table string `path:"table" doc:"One of the names that the model's description lists"`
},
) (*rawReply, error) {
	model, err := c.model.Latest(ctx)
	if err != nil {
		return nil, err
	}
	tables := model.Tables()
	if tables[in.Table] == nil {
		return nil, newProblem(http.StatusNotFound, "the model has no table called %.60q; choose from %s", in.Table, strings.Join(slices.Sorted(maps.Keys(tables)), ", "))
	}
	return tableReply("rows", tables[in.Table], struct{}{})
}

type snapshotList struct {
	Snapshots []cluster.Snapshot `json:"snapshots"`
}

func (s *Server) snapshots(ctx context.Context, c *call, _ *Named) (*reply[snapshotList], error) {
	all, err := c.model.Snapshots(ctx)
	return &reply[snapshotList]{snapshotList{all}}, err
}

func (s *Server) snapshot(ctx context.Context, c *call, _ *Named) (*reply[cluster.Snapshot], error) {
	taken, err := c.model.TakeSnapshot(ctx, "requested")
	return &reply[cluster.Snapshot]{taken}, err
}

func (s *Server) rollBack(ctx context.Context, c *call, in *struct {
	Named
	ID string `path:"id" doc:"The snapshot's id"`
},
) (*reply[listing], error) {
	if err := c.model.RollBack(ctx, in.ID); err != nil {
		return nil, err
	}
	return &reply[listing]{s.listings(ctx, c.model)[0]}, nil
}

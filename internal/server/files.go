package server

import (
	"bytes"
	"context"
	"errors"
	"mime"
	"net/http"

	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/cluster/refusal"
	"example.com/accrete/internal/frontend"
)

const fileType = "application/octet-stream"

type fileReply struct {
	ContentType string `header:"Content-Type"`
	Disposition string `header:"Content-Disposition"`
	Body        []byte
}

func (s *Server) download(ctx context.Context, c *call, _ *Named) (*fileReply, error) {
	if c.token.Access != Write && c.model.Plan().Shards > 0 {
		return nil, forbidden("this model's file holds training rows; use the write token")
	}
	model, err := c.model.Latest(ctx)
	if err != nil {
		return nil, err
	}
	var file bytes.Buffer
	err = model.Encode(&file)
	return attachment(c.model.Name(), file.Bytes()), err
}

func attachment(name string, file []byte) *fileReply {
	return &fileReply{fileType, mime.FormatMediaType("attachment", map[string]string{"filename": name + ".acc"}), file}
}

// createForUpload checks the file, and makes the model if there is none, so that it
// has a home for the upload to go to.
func (s *Server) createForUpload(ctx context.Context, c *call, name string) error {
	model, err := s.node.ReadModel(c.body)
	if err != nil {
		return err
	}
	if _, err = s.node.Model(ctx, name); errors.Is(err, refusal.ErrNotFound) {
		_, _, err = s.node.Create(ctx, name, cluster.Plan{Learner: model.Kind().Name, Spec: model.Spec(), Shards: 1})
	}
	return err
}

func (s *Server) upload(ctx context.Context, c *call, in *struct {
	Named
	Replace bool `query:"replace" doc:"Take the file even if it has another target, other classes or other columns"`
},
) (*reply[cluster.Listing], error) {
	return s.brief(ctx, c, c.model.Upload(ctx, c.body, in.Replace))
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
	t, err := frontend.Table(c.model.Watcher.Tables(model), in.Table)
	if err != nil {
		return nil, newProblem(http.StatusNotFound, "%v", err)
	}
	return c.tableReply("rows", t, struct{}{})
}

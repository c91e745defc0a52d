package server

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"example.com/accrete"
	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/cluster/ledger"
	"example.com/accrete/internal/cluster/refusal"
	"example.com/accrete/internal/columnar"
	"example.com/accrete/internal/frontend"
	"example.com/accrete/tableio"
)

const jsonType = "application/json"

// RowsRequest is what every request with rows may say.
type RowsRequest struct {
	Named
	ContentType string `header:"Content-Type" hidden:"true"`
	Strict      bool   `query:"strict" doc:"Refuse a cell that does not fit its column, rather than count it as missing"`

	Accept    []string `query:"accept" doc:"Columns to take as they are, though they look unlike the model's"`
	Decimal   string   `query:"decimal" enum:"point,comma" doc:"The decimal mark, where the rows leave it in doubt"`
	DateOrder string   `query:"date_order" enum:"dmy,mdy" doc:"The order in dates, where the rows leave it in doubt"`
}

// rows leaves the format to be detected unless it is named, since curl calls every
// body a form.
func (in *RowsRequest) rows(c *call, key string) (*cluster.Rows, error) {
	rows := &cluster.Rows{Data: c.body, Key: key, Strict: in.Strict}
	rows.Accept, rows.Decimal, rows.DateOrder = in.Accept, in.Decimal, in.DateOrder
	mediaType, _, _ := strings.Cut(strings.ToLower(in.ContentType), ";")
	switch mediaType = strings.TrimSpace(mediaType); {
	case mediaType == columnar.MediaType:
		rows.Format = mediaType
	case strings.Contains(mediaType, "json"):
		rows.Format = "json"
	case strings.HasSuffix(mediaType, "csv"):
		rows.Format = "csv"
	case mediaType == "text/tab-separated-values":
		rows.Format = "tsv"
	case strings.HasSuffix(mediaType, "libsvm"):
		rows.Format = "libsvm"
	case !slices.Contains([]string{"", "text/plain", fileType, "application/x-www-form-urlencoded"}, mediaType):
		return rows, newProblem(http.StatusUnsupportedMediaType,
			"the Content-Type is %.80q; send JSON, JSON Lines, CSV or libsvm as the whole body", mediaType)
	}
	return rows, nil
}

// Repeatable is the part of a request by which it can safely be sent again.
type Repeatable struct {
	Key string `header:"Idempotency-Key" maxLength:"1024" doc:"A repeat of one of the last 100,000 is not applied again"`
}

type learned struct {
	Learned   int64        `json:"learned" doc:"The rows of this request, less any skipped"`
	Skipped   int64        `json:"skipped,omitempty" doc:"Its rows that were learned before, by cells or by id"`
	Rows      int64        `json:"rows" doc:"The rows that the served model has learned in all"`
	Duplicate bool         `json:"duplicate" doc:"The key was seen before"`
	Goal      accrete.Goal `json:"goal,omitempty" doc:"As given, or as inferred from the first labels"`
	accrete.Findings
	Notes []string `json:"notes,omitempty" doc:"What reading the rows had to guess, and any change to their order"`
}

func (s *Server) learn(ctx context.Context, c *call, in *struct {
	RowsRequest
	Repeatable
	Identified
	Again     bool `query:"again" doc:"Learn rows that the model has learned, without scoring them, rather than skip them"`
	KeepOrder bool `query:"keep_order" doc:"Learn the rows as they come, even if sorted by target or newest first"`
},
) (*reply[learned], error) {
	rows, err := in.rows(c, in.Key)
	if err != nil {
		return nil, err
	}
	rows.Again, rows.KeepOrder, rows.ID = in.Again, in.KeepOrder, in.ID
	outcome, found, err := c.model.Learn(ctx, rows)
	return &reply[learned]{learned{
		Learned: outcome.Learned, Skipped: outcome.Skipped, Rows: outcome.Rows, Duplicate: outcome.Duplicate,
		Goal: outcome.Goal, Findings: found, Notes: append(rows.Notes, outcome.Notes...),
	}}, err
}

// Identified is the part of a request that says where the rows' ids are.
type Identified struct {
	ID string `query:"id" default:"id" doc:"The column that holds each row's id"`
}

type labelled struct {
	ledger.Counts
	Learned   int64    `json:"learned"`
	Duplicate bool     `json:"duplicate" doc:"The key was seen before, and these are the counts of that time"`
	Notes     []string `json:"notes,omitempty"`
}

func (s *Server) label(ctx context.Context, c *call, in *struct {
	RowsRequest
	Repeatable
	Identified
},
) (*reply[labelled], error) {
	rows, err := in.rows(c, in.Key)
	if err != nil {
		return nil, err
	}
	rows.ID = in.ID
	outcome, err := c.model.Label(ctx, rows)
	return &reply[labelled]{labelled{outcome.Labels, outcome.Learned, outcome.Duplicate, outcome.Notes}}, err
}

type predictRequest struct {
	RowsRequest
	Identified
	Versioned
	Remember bool    `query:"remember" default:"true" doc:"Whether rows with ids are kept for their labels"`
	Horizon  string  `query:"horizon" enum:"far,next" doc:"next for the row after the last one learned; far by default"`
	Level    float64 `query:"level" doc:"The share that intervals cover; the model's own by default"`
	Explain  bool    `query:"explain" doc:"Add a baseline, each column's effect, and the strongest reasons"`
	Impute   bool    `query:"impute" doc:"Answer with the rows, their blanks filled in; needs a model of features"`

	Quantiles []float64 `query:"quantiles" doc:"Rising shares, as in 0.1,0.5,0.9, which add q0.1, q0.5 and q0.9"`
}

func (s *Server) predict(ctx context.Context, c *call, in *predictRequest) (*rawReply, error) {
	rows, err := in.rows(c, "")
	if err != nil {
		return nil, err
	}
	served, err := c.model.Answering(ctx, in.Snapshot)
	if err != nil {
		return nil, err
	}
	model := served.Model
	rows.KeepBlank = true
	t, err := rows.Parse(model)
	if err != nil {
		return nil, err
	}
	q := accrete.Query{Horizon: accrete.Horizon(in.Horizon), Level: in.Level, Strict: in.Strict}
	q.Explain, q.Impute, q.Quantiles = in.Explain, in.Impute, in.Quantiles
	p, err := c.predict(model, t, q)
	if err != nil {
		return nil, err
	}
	answers := p.Table()
	if c.wantsColumns() {
		answers = frontend.WithAnomaly(p)
	}
	extra := predictExtras{DirtyCells: p.Findings.DirtyCells, Examples: p.Findings.Examples, Notes: rows.Notes}
	extra.Version = served.Version(p)
	if extra.Unlike = p.Findings.Unlike; t.Len() > 0 && !q.Impute {
		extra.Absent = p.Findings.Absent
	}
	if q.Impute {
		answers = p.Imputed
	} else if ids := t.Column(in.ID); ids != nil {
		if answers.Column(ids.Name) == nil {
			answers.Columns = slices.Insert(answers.Columns, 0, *ids)
		}
		if extra.Remembered = new(int); in.Remember && in.Snapshot == "" && c.model.Remembers() {
			err = extra.remember(ctx, c, served, cluster.Predicted{Rows: t, IDs: ids, Prediction: p})
		}
		if err != nil {
			return nil, err
		}
	}
	return c.tableReply("predictions", answers, extra)
}

// predict refuses what would make a huge answer, or one that ignores every cell. Columns that
// are unlike the model's are answered for, since the caller may have no other way to get an answer.
func (c *call) predict(model *accrete.Model, t *accrete.Table, q accrete.Query) (*accrete.Prediction, error) {
	if t.Len() > cluster.MaxCells/1024 {
		none, err := model.PredictWith(new(accrete.Table), accrete.Query{Quantiles: q.Quantiles, Explain: q.Explain})
		if err == nil && t.Len()*len(none.Table().Columns) > cluster.MaxCells {
			return nil, newProblem(http.StatusRequestEntityTooLarge,
				"the answer would have more than %d cells; send fewer rows at once", cluster.MaxCells)
		}
	}
	q.Accept = []string{"*"}
	p, err := c.model.Watcher.PredictWith(model, t, q)
	if err == nil {
		err = frontend.CheckColumns(model, t, p.Findings.Absent)
	}
	if err != nil {
		return nil, newProblem(http.StatusUnprocessableEntity, "%v", err)
	}
	return p, nil
}

// predictExtras is what a reply holds besides its predictions, under the names that learn uses.
type predictExtras struct {
	Version    string   `json:"version" doc:"Names the exact state of the model that answered"`
	Remembered *int     `json:"remembered,omitempty" doc:"How many rows await their labels, if any had an id"`
	DirtyCells int64    `json:"dirty_cells,omitempty"`
	Examples   []string `json:"dirty_examples,omitempty"`
	Absent     []string `json:"absent_columns,omitempty"`
	Unlike     []string `json:"unlike_columns,omitempty" doc:"The evidence on columns that are unlike the model's"`
	Notes      []string `json:"notes,omitempty"`
}

func (e *predictExtras) remember(ctx context.Context, c *call, served cluster.Served, p cluster.Predicted) (err error) {
	if why := c.whyNoIDs(); why != "" {
		e.Notes = append(e.Notes, "the rows are not remembered for their labels, as "+why)
		return nil
	}
	*e.Remembered, err = c.model.Remember(ctx, served, p)
	if errors.Is(err, refusal.ErrFull) { // the caller needs its answer more than the model needs the label
		*e.Remembered, e.Notes = 0, append(e.Notes, "the rows are not remembered for their labels, as "+err.Error())
		return nil
	}
	c.event.Rows = int64(*e.Remembered)
	return err
}

// wantsColumns reports whether the caller is the Python client, which takes tables with their types.
func (c *call) wantsColumns() bool { return c.request.Header.Get("Accept") == columnar.MediaType }

// tableReply returns an object with the rows of t under a name, and the fields of more.
func (c *call) tableReply(name string, t *accrete.Table, more any) (*rawReply, error) {
	appendTable := appendRows
	if c.wantsColumns() {
		appendTable = columnar.Append
	}
	text, err := appendTable(append(make([]byte, 0, 64+24*t.Len()*len(t.Columns)), `{"`+name+`":`...), t)
	if err != nil {
		return nil, err
	}
	rest, err := json.Marshal(more)
	if len(rest) > len("{}") {
		text = append(text, ',')
	}
	return &rawReply{jsonType, append(append(text, bytes.TrimPrefix(rest, []byte{'{'})...), '\n')}, err
}

// appendRows writes t as an array of objects.
func appendRows(dst []byte, t *accrete.Table) ([]byte, error) {
	body := bytes.NewBuffer(append(dst, '['))
	writer, err := tableio.NewWriter(body, "jsonl")
	if err == nil {
		err = writer.Write(t)
	}
	if err != nil {
		return nil, err
	}
	text := bytes.TrimSuffix(body.Bytes(), []byte{'\n'})
	for i, c := range text {
		if c == '\n' { // only between rows, as JSON escapes any other
			text[i] = ','
		}
	}
	return append(text, ']'), nil
}

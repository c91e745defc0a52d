package server

import (
	"context"
	"net/http"
	"slices"
	"sync/atomic"

	"github.com/danielgtaylor/huma/v2"

	"example.com/accrete"
	"example.com/accrete/internal/cluster"
	"example.com/accrete/tableio"
)

// learnFileRoute is the route as it is checked and recorded once its model is known.
var learnFileRoute = route{id: "learn-file", access: Write, reach: leadersLog}

type learnFileRequest struct {
	Named
	LessonRequest
	Watched
	Again bool `query:"again" doc:"Learn rows that the model has learned, without scoring them, rather than skip them"`
}

type learnedFile struct {
	Learned  int64           `json:"learned" doc:"The rows of the file, less any skipped"`
	Skipped  int64           `json:"skipped" doc:"Its rows that were learned before"`
	Goal     accrete.Goal    `json:"goal,omitempty"`
	Recent   accrete.Metrics `json:"recent" doc:"The scores of the last 1,000 rows"`
	Far      accrete.Metrics `json:"far,omitempty" doc:"The scores to expect of predictions, if the learner tells them"`
	NextStep accrete.Metrics `json:"next_step,omitempty" doc:"Of a forecaster: mae and naive_mae, one step ahead"`
	accrete.Findings
	Notes []remark `json:"notes,omitempty" doc:"What reading had to guess, any change to the order, and new doubts"`
}

func (f *wholeFiles) learn(ctx context.Context, c *call, in *learnFileRequest) (*huma.StreamResponse, error) {
	// Each of two at once would take the other's rows for new.
	if _, busy := f.teaching.LoadOrStore(in.Name, true); busy {
		return nil, newProblem(http.StatusConflict, "model %q is learning another file; wait for that", in.Name)
	}
	defer f.teaching.Delete(in.Name)
	draft, err := f.draft(ctx, c, in)
	if err != nil {
		return nil, err
	}
	file, err := f.receive(c, &in.FileRequest, f.learning)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	defer draft.Close()
	r := f.startReply(c, in.Watched)
	defer r.stop()
	opts := in.options()
	opts.Again = in.Again
	result, err := teach(c.request.Context(), draft, file, opts, r)
	f.recordLesson(context.WithoutCancel(ctx), c, in, result, err) // ctx may have run out long ago
	return r.finish(result, err)
}

// recordLesson tells the audit log and the alerts what became of a file, as the status of a watched
// reply does not.
func (f *wholeFiles) recordLesson(ctx context.Context, c *call, in *learnFileRequest, done *learnedFile, err error) {
	status := http.StatusOK
	if err != nil {
		status = asProblem(err).Status
	} else {
		if in.Settings != "" {
			f.audit.Record(ctx, c.eventOf(&route{id: "create"}, status))
		}
		c.event.Rows = done.Learned
	}
	f.account(ctx, &learnFileRoute, c, nil, status)
	if c.request.Context().Err() == nil { // a client that left was not refused
		f.alerts.Observe(in.Name, learnFileRoute.id, status)
	}
}

// draft is of a new model if the request has settings, and else of the one that exists.
func (f *wholeFiles) draft(ctx context.Context, c *call, in *learnFileRequest) (_ *cluster.Draft, err error) {
	if in.Settings != "" {
		plan, err := in.plan(f.config.Kinds)
		if err != nil {
			return nil, err
		}
		return f.node.NewDraft(ctx, in.Name, plan)
	}
	if c.model, err = f.node.Model(ctx, in.Name); err != nil {
		return nil, err
	}
	if err := c.token.checkReach(&learnFileRoute, c.model); err != nil {
		return nil, err
	}
	return c.model.Draft()
}

func teach(
	ctx context.Context, draft *cluster.Draft, file *upload, opts accrete.LearnOptions, r *longReply,
) (*learnedFile, error) {
	model, err := draft.Open(ctx)
	if err != nil {
		return nil, err
	}
	told := model.Summary().Doubts
	file.open(model, tableio.Options{SkipBlank: true})
	var taken atomic.Int64
	opts.OnProgress = func(p accrete.Progress) error {
		taken.Store(p.Rows + p.Skipped)
		return nil
	}
	r.show(func() step {
		s := step{Stage: "learning", Rows: taken.Load()}
		if s.Rows == 0 { // as when it must all be read to be put in order
			s = step{Stage: "reading", Rows: file.read.Load()}
		} else if !model.Kind().Forecasts { // its summary takes a copy of the learner
			s.Recent = model.Summary().Recent
		}
		s.Share = file.share(s.Rows)
		return s
	})
	done, err := draft.Learn(ctx, opts, file)
	if err == nil && file.read.Load() == 0 {
		err = errNoRows
	}
	if err != nil {
		return nil, file.refuse(err)
	}
	r.show(func() step { return step{Stage: "storing", Share: draft.Stored()} })
	if err := draft.Commit(ctx); err != nil {
		return nil, err
	}
	s := model.Summary()
	notes := slices.Concat(file.Notes(), (&accrete.Progress{Reordered: done.Reordered}).Notes(),
		slices.DeleteFunc(s.Doubts, func(doubt string) bool { return slices.Contains(told, doubt) }))
	return &learnedFile{
		done.Rows, done.Skipped, s.Goal, s.Recent, s.Far, cluster.NextStep(model),
		done.Findings, notesOf(notes, s.Columns),
	}, nil
}

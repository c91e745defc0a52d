package kafka

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/twmb/franz-go/pkg/kgo"

	"example.com/accrete"
	"example.com/accrete/internal/cluster"
	"example.com/accrete/internal/cluster/refusal"
	"example.com/accrete/tableio"
)

// answer writes the predictions before their requests count as read, so that none is lost.
func (r *reader) answer(ctx context.Context, served cluster.Served, request *cluster.Rows, records []*record) error {
	t, err := request.Parse(served.Model)
	if err != nil {
		return err
	}
	p, err := r.model.Watcher.PredictWith(served.Model, t, accrete.Query{Strict: request.Strict, Accept: request.Accept})
	if err != nil {
		return refusal.Of(err)
	}
	ids := t.Column(r.idColumn())
	predictions, err := r.predictionsFor(records, ids, p, served.Version(p))
	if err != nil {
		return err
	}
	b, topic := request.Batch, r.settings.Predictions
	b.Publish = func(ctx context.Context) error {
		if err := r.sendDeadLetters(ctx, records...); err != nil {
			return err
		}
		if err := r.service.produce(ctx, topic, predictions...).FirstErr(); err != nil {
			return fmt.Errorf("cannot write predictions to %q: %w", topic, explain(err))
		}
		return nil
	}
	if ids != nil && r.settings.Remembers() {
		_, err = r.model.Remember(ctx, served, cluster.Predicted{Rows: t, IDs: ids, Prediction: p, Batch: b})
	} else {
		err = r.model.Skip(ctx, b)
	}
	if err == nil {
		r.note(p.Findings)
	}
	return r.advance(b, err)
}

// predictionsFor returns a record for each request: its id, the columns of its prediction, and the version.
func (r *reader) predictionsFor(
	records []*record, ids *accrete.Column, p *accrete.Prediction, version string,
) (predictions []*kgo.Record, err error) {
	answers := p.Table()
	if ids != nil && answers.Column(ids.Name) == nil {
		answers.Columns = slices.Insert(answers.Columns, 0, asText(ids))
	}
	versions := slices.Repeat([]string{version}, p.Len())
	answers.Columns = append(answers.Columns, accrete.Column{Name: "version", Text: versions})
	var text bytes.Buffer
	writer, err := tableio.NewWriter(&text, "jsonl")
	if err == nil {
		err = writer.Write(answers)
	}
	lines := bytes.Split(text.Bytes(), []byte{'\n'})
	for _, request := range records {
		if err == nil && request.row != nil {
			prediction := r.replyTo(request.Record, lines[len(predictions)])
			prediction.Headers = slices.DeleteFunc(prediction.Headers, describesValue)
			predictions = append(predictions, prediction)
		}
	}
	return predictions, err
}

// asText keeps the type of an id from depending on the others in its batch.
func asText(c *accrete.Column) accrete.Column {
	text := make([]string, c.Len())
	for row := range text {
		text[row] = c.Cell(row)
	}
	return accrete.Column{Name: c.Name, Text: text}
}

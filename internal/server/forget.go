package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"example.com/accrete"
	"example.com/accrete/internal/cluster"
)

// conditions is a body that describes the rows to forget. It says what the query can, and stays
// out of the logs of proxies.
type conditions struct {
	Rows   any            `json:"rows,omitempty" doc:"A..B, counted from 1 and with both ends, or one number"`
	Since  any            `json:"since,omitempty" doc:"The first time"`
	Until  any            `json:"until,omitempty" doc:"The last time; a date includes all of its day"`
	Where  map[string]any `json:"where,omitempty" doc:"By column, a value or a list of values"`
	DryRun bool           `json:"dry_run,omitempty"`
}

type forgetRequest struct {
	Named
	Repeatable
	ContentType string `header:"Content-Type" hidden:"true"`

	Rows   string   `query:"rows" doc:"A..B, counted from 1 and with both ends; either may be left out"`
	Since  string   `query:"since" doc:"The first time"`
	Until  string   `query:"until" doc:"The last time; a date includes all of its day"`
	Where  []string `query:"where,explode" doc:"COLUMN=VALUE; name a column again for each further value"`
	DryRun bool     `query:"dry_run" doc:"Say what would be removed, and change nothing"`

	Decimal   string `query:"decimal" enum:"point,comma" doc:"The decimal mark, where the rows leave it in doubt"`
	DateOrder string `query:"date_order" enum:"dmy,mdy" doc:"The order in dates, where the rows leave it in doubt"`

	query string
}

// Resolve keeps the query as it came, as huma drops a part that is empty or malformed. Without
// one condition, the others would name more rows.
func (in *forgetRequest) Resolve(ctx huma.Context) []error {
	in.query = ctx.URL().RawQuery
	return nil
}

func (s *Server) forget(ctx context.Context, c *call, in *forgetRequest) (*reply[cluster.Forgetting], error) {
	query, err := url.ParseQuery(in.query)
	if err != nil {
		return nil, malformed("the query cannot be read (%v); escape its values, or send the conditions as JSON", err)
	}
	rows, err := (&RowsRequest{ContentType: in.ContentType, Decimal: in.Decimal, DateOrder: in.DateOrder}).rows(c, in.Key)
	if err != nil {
		return nil, err
	}
	opts := accrete.ForgetOptions{DryRun: in.DryRun, Where: map[string][]string{}}
	if len(bytes.TrimSpace(c.body)) == 0 {
		rows.Data = nil
	} else if isConditions(c.body) {
		rows.Data, err = nil, readConditions(c.body, query, &opts)
	}
	if err == nil {
		err = readQuery(query, &opts)
	}
	if err != nil {
		return nil, err
	}
	c.event.DryRun = opts.DryRun
	done, err := c.model.Forget(ctx, opts, rows)
	return &reply[cluster.Forgetting]{done}, err
}

// isConditions tells them from a row, which must be in an array if it has a column with such a name.
func isConditions(body []byte) bool {
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(body, &fields) // else it has none
	return slices.ContainsFunc(strings.Fields("rows since until where dry_run"), func(name string) bool {
		return fields[name] != nil
	})
}

func refused(format string, args ...any) error {
	return newProblem(http.StatusUnprocessableEntity, format, args...)
}

// readConditions adds those of a body to the query, but for `where`, whose names may have an equals sign.
func readConditions(body []byte, query url.Values, opts *accrete.ForgetOptions) error {
	var b conditions
	var given map[string]json.RawMessage
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	decoder.DisallowUnknownFields()
	if err := cmp.Or(decoder.Decode(&b), json.Unmarshal(body, &given)); err != nil {
		return refused(`the conditions cannot be read (%v); write them as {"where": {"customer": "C1042"}}, `+
			"or put a row in an array", err)
	}
	for name, value := range map[string]any{"rows": b.Rows, "since": b.Since, "until": b.Until} {
		if given[name] != nil {
			query.Add(name, spell(value))
		}
	}
	if given["where"] != nil && len(b.Where) == 0 {
		query.Add("where", "")
	}
	for column, value := range b.Where {
		values, ok := value.([]any)
		if !ok || len(values) == 0 {
			values = []any{value}
		}
		for _, value := range values {
			opts.Where[column] = append(opts.Where[column], spell(value))
		}
	}
	opts.DryRun = opts.DryRun || b.DryRun
	return nil
}

// spell returns the empty text for whatever is not one cell.
func spell(value any) string {
	switch value.(type) {
	case string, json.Number, bool:
		return fmt.Sprint(value)
	}
	return ""
}

func readQuery(query url.Values, opts *accrete.ForgetOptions) error {
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if slices.Contains(query[name], "") {
			return refused("`%s` is empty; give it a value", name)
		}
		if name != "where" && len(query[name]) > 1 {
			return refused("`%s` is given twice; give it once", name)
		}
	}
	for _, condition := range query["where"] {
		column, value, ok := strings.Cut(condition, "=")
		if !ok {
			return refused("`where` lacks its value; give a column and a value, as in customer=C1042")
		}
		opts.Where[column] = append(opts.Where[column], value)
	}
	opts.Since, opts.Until = query.Get("since"), query.Get("until")
	rows := query.Get("rows")
	from, to, isRange := strings.Cut(rows, "..")
	if !isRange {
		to = from
	}
	for end, text := range map[*int64]string{&opts.From: from, &opts.To: to} {
		var err error
		if *end, err = strconv.ParseInt(text, 10, 64); rows == ".." || text != "" && (err != nil || *end < 1) {
			return refused("`rows` is %.60q; give the first and last row, counted from 1, as in 1001..2000", rows)
		}
	}
	return nil
}

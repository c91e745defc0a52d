package serde

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/hamba/avro/v2"
	"github.com/twmb/franz-go/pkg/sr"
)

// A Registry decodes records by the schemas of a schema registry. It is safe for concurrent use.
type Registry struct {
	client *sr.Client

	mu      sync.Mutex
	schemas map[schemaID]*schema
}

// A schema is what the registry said of an id.
type schema struct {
	avro  avro.Schema // nil for JSON
	fault error       // why its records cannot be read
	asked time.Time
}

const (
	mostSchemas    = 4096             // in the cache, which stray bytes could else fill with ids
	mostReferences = 256              // that one schema may lead to
	faultsLast     = 10 * time.Second // as the schema may yet be registered
)

// NewRegistry returns one that asks this client.
func NewRegistry(client *sr.Client) *Registry {
	return &Registry{client: client, schemas: map[schemaID]*schema{}}
}

func (r *Registry) decode(ctx context.Context, id schemaID, payload []byte) ([]byte, error) {
	if r == nil {
		return nil, fmt.Errorf("the value seems to name schema %v of a registry; start the server with --kafka-registry", id)
	}
	s, err := r.schema(ctx, id)
	switch {
	case err != nil:
		return nil, err
	case s.fault != nil:
		return nil, fmt.Errorf("schema %v %w", id, s.fault)
	case s.avro == nil:
		return payload, nil
	}
	text, err := avroToJSON(s.avro, payload)
	if err != nil {
		return nil, fmt.Errorf("the value does not fit schema %v (%w); check its producer", id, err)
	}
	return text, nil
}

func (r *Registry) schema(ctx context.Context, id schemaID) (*schema, error) {
	r.mu.Lock()
	s := r.schemas[id]
	r.mu.Unlock()
	if s != nil && (s.fault == nil || time.Since(s.asked) < faultsLast) {
		return s, nil
	}
	s, err := r.fetch(ctx, id)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	s.asked = time.Now()
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.schemas) >= mostSchemas {
		clear(r.schemas)
	}
	r.schemas[id] = s
	return s, nil
}

func (r *Registry) fetch(ctx context.Context, id schemaID) (_ *schema, err error) {
	var found sr.SubjectSchema
	if id.guid != "" {
		found, err = r.client.SchemaByGUID(ctx, id.guid)
	} else {
		found.Schema, err = r.client.SchemaByID(ctx, id.number)
	}
	// A plain 404 may come from a wrong URL or a proxy, and says nothing of the record.
	if reply, ok := errors.AsType[*sr.ResponseError](err); ok && reply.ErrorCode == sr.ErrSchemaNotFound.Code {
		return &schema{fault: errors.New("is not in the registry; check that the producer uses the same one")}, nil
	}
	switch {
	case err != nil || found.Type == sr.TypeJSON:
		return new(schema), err
	case found.Type != sr.TypeAvro:
		return &schema{fault: fmt.Errorf("is of the type %v; send Avro or JSON", found.Type)}, nil
	}
	texts, err := r.textsOf(ctx, found.Schema, map[sr.SchemaReference]bool{})
	if err != nil {
		return nil, err
	}
	parsed, err := parseAvro(texts...)
	if err != nil {
		return &schema{fault: fmt.Errorf("cannot be read (%w); correct it", err)}, nil
	}
	return &schema{avro: parsed}, nil
}

// textsOf returns the text of a schema, after those of the schemas that it needs.
func (r *Registry) textsOf(ctx context.Context, s sr.Schema, seen map[sr.SchemaReference]bool) ([]string, error) {
	var texts []string
	for _, reference := range s.References {
		if seen[reference] || len(seen) >= mostReferences { // parsing then names what is missing
			continue
		}
		seen[reference] = true
		found, err := r.client.SchemaByVersion(sr.WithParams(ctx, sr.ShowDeleted), reference.Subject, reference.Version)
		if err != nil {
			return nil, err
		}
		more, err := r.textsOf(ctx, found.Schema, seen)
		if err != nil {
			return nil, err
		}
		texts = append(texts, more...)
	}
	return append(texts, s.Schema), nil
}

// parseAvro returns the last schema, which may name the types of the earlier ones.
func parseAvro(texts ...string) (parsed avro.Schema, err error) {
	named := new(avro.SchemaCache) // the default one would mix up the versions of a name
	for _, text := range texts {
		var tree any
		if err := json.Unmarshal([]byte(text), &tree); err != nil {
			return nil, err
		}
		dropDefaults(tree)
		plain, _ := json.Marshal(tree) // it came from JSON
		if parsed, err = avro.ParseBytesWithCache(plain, "", named); err != nil {
			return nil, err
		}
	}
	return parsed, nil
}

// dropDefaults removes what reading with the writer's schema never needs, since the
// library refuses defaults that other writers allow.
func dropDefaults(tree any) {
	switch tree := tree.(type) {
	case []any:
		for _, branch := range tree {
			dropDefaults(branch)
		}
	case map[string]any:
		delete(tree, "default")
		for _, branch := range tree {
			dropDefaults(branch)
		}
	}
}

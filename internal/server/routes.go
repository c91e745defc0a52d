package server

import (
	"maps"
	"net/http"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
)

const rowsTag = "rows"

var (
	fileContent = content(&huma.Schema{Type: huma.TypeString, Format: "binary"}, fileType)
	rowSchema   = &huma.Schema{Type: huma.TypeObject, AdditionalProperties: true}
	rowsSchema  = &huma.Schema{Type: huma.TypeArray, Items: rowSchema}
)

func (s *Server) addModelRoutes() {
	const tag = "models"
	handle(s, route{
		id: "list", at: "GET /v1/models", tag: tag, access: Read, filters: true,
		summary: "List the models", doc: "Rows counts what all shards or sites have learned, whether merged yet or not.",
	}, s.list)
	handle(s, route{
		id: "create", at: "PUT /v1/models/{name}", tag: tag, access: Write, limit: 1 << 20, reach: noOther,
		summary: "Create a model",
		doc:     "Answers 201, or 200 if the model exists with the same settings.\n\n" + describeKinds(s.config.Kinds),
	}, s.create)
	responses := s.api.OpenAPI().Paths["/v1/models/{name}"].Put.Responses
	responses["201"] = &huma.Response{Description: "Created", Content: responses["200"].Content}
	handle(s, route{
		id: "inspect", at: "GET /v1/models/{name}", tag: tag, access: Read, place: whereServed,
		summary: "Describe a model", doc: "The object of accrete inspect --json, and how the model's learning stands.",
	}, s.inspect)
	handle(s, route{
		id: "delete", at: "DELETE /v1/models/{name}", tag: tag, access: Write, place: whereverKnown, reach: noOther,
		summary: "Delete a model", doc: "Its log, snapshots and sites go too.",
	}, s.delete)
	handle(s, route{
		id: "merge", at: "POST /v1/models/{name}/merge", tag: tag, access: Write, place: whereverKnown, reach: noOther,
		summary: "Merge the shards or sites now", doc: "Answers once the nodes serve a merge of all that was acknowledged.",
	}, s.merge)
}

func (s *Server) addRowRoutes() {
	const tag = rowsTag
	rows := content(&huma.Schema{Type: huma.TypeString}, "application/jsonl", "text/csv", "text/libsvm")
	rows[jsonType] = &huma.MediaType{Schema: rowsSchema}
	predicted := huma.SchemaFromType(s.api.OpenAPI().Components.Schemas, reflect.TypeFor[predictExtras]())
	predicted.Properties["predictions"] = rowsSchema
	predicted.Required, predicted.AdditionalProperties = []string{"predictions"}, nil
	handle(s, route{
		id: "learn", at: "POST /v1/models/{name}/learn", tag: tag, access: Write, place: whereLearned,
		takes: rows, limit: s.config.MaxBody, reach: leadersLog, recording: summed,
		summary: "Learn rows",
		doc:     "The rows are stored before the reply, all or none. A model of one shard has also learned them by then.",
	}, s.learn)
	handle(s, route{
		id: "labels", at: "POST /v1/models/{name}/labels", tag: tag, access: Write, place: whereLearned,
		takes: rows, limit: s.config.MaxBody, reach: leadersLog, recording: summed,
		summary: "Give the labels of earlier predictions",
		doc:     "Each row has an id, and the target or a column called label. Its prediction is scored, and it is learned.",
	}, s.label)
	handle(s, route{
		id: "predict", at: "POST /v1/models/{name}/predict", tag: tag, access: Predict, place: whereServed,
		takes: rows, limit: s.config.MaxBody, gives: content(predicted, jsonType),
		summary: "Predict rows", doc: "With write or predict access, a row with an id is remembered for its label.",
	}, s.predict)
	named := maps.Clone(rows)
	described := huma.SchemaFromType(s.api.OpenAPI().Components.Schemas, reflect.TypeFor[conditions]())
	named[jsonType] = &huma.MediaType{Schema: &huma.Schema{OneOf: []*huma.Schema{rowsSchema, described}}}
	handle(s, route{
		id: "forget", at: "POST /v1/models/{name}/forget", tag: tag, access: Write, place: whereLearned,
		takes: named, bodyless: true, limit: s.config.MaxBody,
		summary: "Forget rows",
		doc: "Send the rows, or else conditions in the body or the query. They go from the model, its followers, " +
			"shards and snapshots, the remembered predictions and the log. Its dead letters are deleted.",
	}, s.forget)
	forecasts := huma.SchemaFromType(s.api.OpenAPI().Components.Schemas, reflect.TypeFor[forecastExtras]())
	forecasts.Properties["forecasts"] = rowsSchema
	forecasts.Required, forecasts.AdditionalProperties = []string{"forecasts"}, nil
	handle(s, route{
		id: "forecast", at: "POST /v1/models/{name}/forecast", tag: tag, access: Predict, place: whereServed,
		takes: rows, bodyless: true, limit: s.config.MaxBody, gives: content(forecasts, jsonType),
		summary: "Forecast every series", doc: "Any rows give the inputs that are known in advance.",
	}, s.forecast)
	points := &huma.Schema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{"points": rowsSchema}}
	handle(s, route{
		id: "suggest", at: "POST /v1/models/{name}/suggest", tag: tag, access: Read, place: whereServed,
		limit: 1 << 20, gives: content(points, jsonType),
		summary: "Suggest the points to try next", doc: "It needs a gp model of a number, and changes nothing.",
	}, s.suggest)
}

func (s *Server) addFileRoutes() {
	const tag = "files"
	table := &huma.Schema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{"rows": rowsSchema}}
	handle(s, route{
		id: "download", at: "GET /v1/models/{name}/file", tag: tag, access: Site, place: whereServed, gives: fileContent,
		summary: "Download the model's file",
		doc:     "It holds training rows, unless the model is merged from sites; only then may one of them download it.",
	}, s.download)
	handle(s, route{
		id: "upload", at: "PUT /v1/models/{name}/file", tag: tag, access: Write, place: whereLearned,
		takes: fileContent, limit: s.config.MaxFile, prepare: s.createForUpload, reach: noOther,
		summary: "Upload a model's file",
		doc:     "Creates the model, or has it continue from the file after taking a snapshot. An unrelated one is refused.",
	}, s.upload)
	handle(s, route{
		id: "table", at: "GET /v1/models/{name}/tables/{table}", tag: tag, access: Write, place: whereServed,
		summary: "Get one of the model's tables", doc: "Some tables hold training rows.", gives: content(table, jsonType),
		reach: noOther,
	}, s.table)
}

func (s *Server) addSiteRoutes() {
	const tag = "sites"
	handle(s, route{
		id: "sites", at: "GET /v1/models/{name}/sites", tag: tag, access: Read, place: whereverKnown,
		summary: "List the sites", doc: "They are merged in this order, which is by name.",
	}, s.sites)
	handle(s, route{
		id: "push", at: "PUT /v1/models/{name}/sites/{site}", tag: tag, access: Site,
		summary: "Push a site's model", takes: fileContent, limit: s.config.MaxFile,
		doc: "The file must be free of rows. It replaces the site's earlier one, and the first push creates the model.",
	}, s.push)
	handle(s, route{
		id: "withdraw", at: "DELETE /v1/models/{name}/sites/{site}", tag: tag, access: Site, place: whereverKnown,
		summary: "Withdraw a site", doc: "Answers once the model is merged without it.",
	}, s.withdraw)
}

// addInferenceRoutes adds the REST routes of the Open Inference Protocol, with its
// extension for binary tensors.
func (s *Server) addInferenceRoutes() {
	v2 := func(id, at string, access Access, place place, summary string) route {
		const tag = "Open Inference Protocol"
		return route{id: "v2-" + id, at: at, tag: tag, access: access, place: place, summary: summary, status: http.StatusOK}
	}
	handle(s, v2("live", "GET /v2/health/live", anybody, anywhere, "Is the server alive?"), s.live)
	handle(s, v2("ready", "GET /v2/health/ready", anybody, anywhere, "Can the server take requests?"), s.ready)
	server := v2("server", "GET /v2", Read, anywhere, "Describe the server")
	server.filters = true // it shows no model
	handle(s, server, s.describeServer)
	object := content(&huma.Schema{Type: huma.TypeObject}, jsonType)
	for suffix, version := range map[string]string{"": "", "-version": "/versions/" + onlyVersion} {
		path := "/v2/models/{name}" + version
		handle(s, v2("model"+suffix, "GET "+path, Read, whereServed, "Describe a model's tensors"), s.describeTensors)
		handle(s, v2("model-ready"+suffix, "GET "+path+"/ready", Read, whereServed, "Can the model predict?"), s.modelReady)
		infer := v2("infer"+suffix, "POST "+path+"/infer", Predict, whereServed, "Predict from tensors")
		infer.doc = "Send a tensor for each column, or one matrix with the model's inputs in order."
		infer.takes, infer.gives, infer.limit = object, object, s.config.MaxBody
		handle(s, infer, s.infer)
	}
}

func (s *Server) addServiceRoutes() {
	handle(s, route{
		id: "metrics", at: "GET /metrics", tag: "service", access: Read, filters: true,
		gives:   content(&huma.Schema{Type: huma.TypeString}, "text/plain"),
		summary: "Get metrics for Prometheus", doc: "Every node reports every model.",
	}, s.scrape)
	handle(s, route{id: "dashboard", at: "GET /dashboard/{name}", access: Read, place: whereServed}, s.views)
}

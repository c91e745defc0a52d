package server

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"example.com/accrete/internal/cluster"
)

func (s *Server) addSiteRoutes() {
	const tag, path = "sites", modelPath + "/sites/{site}"
	handle(s, route{access: Read, place: whereverKnown, Operation: operation("sites", http.MethodGet, modelPath+"/sites", tag,
		"List the sites", "They are merged in this order, which is by name.")}, s.sites)

	push := operation("push", http.MethodPut, path, tag, "Push a site's model",
		"The file must be free of rows. It replaces the site's earlier one, and the first push creates the model.")
	push.RequestBody = &huma.RequestBody{Required: true, Content: fileContent}
	handle(s, route{access: Site, limit: s.config.MaxFile, Operation: push}, s.push)

	handle(s, route{access: Site, place: whereverKnown, Operation: operation("withdraw", http.MethodDelete, path, tag,
		"Withdraw a site", "Answers once the model is merged without it.")}, s.withdraw)
}

type siteRequest struct {
	Named
	Site string `path:"site" doc:"The site's name"`
}

type siteList struct {
	Sites []cluster.Site `json:"sites"`
}

func (s *Server) sites(ctx context.Context, c *call, _ *Named) (*reply[siteList], error) {
	all, err := c.model.Sites(ctx)
	return &reply[siteList]{siteList{all}}, err
}

func (s *Server) push(ctx context.Context, c *call, in *siteRequest) (*reply[cluster.Site], error) {
	site, err := s.node.Push(ctx, in.Name, in.Site, c.body)
	return &reply[cluster.Site]{site}, err
}

func (s *Server) withdraw(ctx context.Context, c *call, in *siteRequest) (*struct{}, error) {
	return nil, c.model.Withdraw(ctx, in.Site)
}

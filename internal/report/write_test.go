package report

import (
	"encoding/json"
	"regexp"
	"strings"
	"testing"
)

func TestReportHoldsItsPageAsData(t *testing.T) {
	var file strings.Builder
	m := modelOf(t, "awkward tasks")
	must(t, Write(&file, awkward[0], m))
	html := file.String()
	tags := []int{strings.Count(html, "<script"), strings.Count(html, "</script"), strings.Count(html, "<img")}
	want(t, "scripts and images", tags, []int{3, 3, 0})
	want(t, "uPlot's licence", strings.Contains(html, "Permission is hereby granted"), true)

	page, err := json.Marshal(Build(awkward[0], m))
	must(t, err)
	want(t, "content", regexp.MustCompile(`id="content">(.*)</script>`).FindStringSubmatch(html)[1], string(page))
}

//go:build browser

package report

import (
	"testing"

	"example.com/accrete/internal/browsertest"
)

func TestMain(m *testing.M) { browsertest.Main(m) }

// A tab also knows how to work a chart.
type tab struct{ *browsertest.Tab }

func open(t *testing.T, url string) tab { return tab{browsertest.Open(t, url)} }

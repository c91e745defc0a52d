package forest_test

import (
	"testing"

	"example.com/accrete/forest"
	"example.com/accrete/learnertest"
)

func TestConformance(t *testing.T) {
	learnertest.Run(t, forest.Kind(), learnertest.Options{})
}

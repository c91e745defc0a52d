package features_test

import (
	"testing"

	"example.com/accrete/features"
	"example.com/accrete/learnertest"
)

func TestConformance(t *testing.T) { learnertest.Run(t, features.Kind(), learnertest.Options{}) }

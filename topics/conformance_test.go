package topics_test

import (
	"testing"

	"example.com/accrete/learnertest"
	"example.com/accrete/topics"
)

func TestConformance(t *testing.T) { learnertest.Run(t, topics.Kind(), learnertest.Options{}) }

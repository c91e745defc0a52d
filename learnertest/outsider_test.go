package learnertest_test

import (
	"testing"

	"example.com/accrete/learnertest"
)

// The example uses nothing internal, so any module can keep the rules.
func TestTheExamplePasses(t *testing.T) { learnertest.Run(t, nearestKind(), learnertest.Options{}) }

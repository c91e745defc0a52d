package schema_test

import (
	"testing"

	"example.com/accrete/internal/modeltest"
)

func TestMain(m *testing.M) { modeltest.Main(m) }

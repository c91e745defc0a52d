// Package datasets finds the public data that tests and benchmarks measure on.
package datasets

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"
)

// Path returns where a file or folder of the data is: in ACCRETE_DATA, or else in
// shared/data beside the checkout. If it is absent, the test is skipped, or fails in CI.
func Path(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(cmp.Or(os.Getenv("ACCRETE_DATA"), filepath.Join(moduleRoot(), "..", "shared", "data")), name)
	if _, err := os.Stat(path); err != nil && os.Getenv("CI") == "true" {
		t.Fatalf("%v; set ACCRETE_DATA to the folder of the data", err)
	} else if err != nil {
		t.Skipf("%v; set ACCRETE_DATA to the folder of the data", err)
	}
	return path
}

// moduleRoot looks upwards from the package's folder, where tests run.
func moduleRoot() string {
	for folder, _ := os.Getwd(); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			return folder
		}
	}
	return "."
}

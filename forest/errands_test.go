package forest

import (
	"fmt"
	"strings"
	"testing"
)

func TestAnErrandsPanicReachesItsCaller(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.HasPrefix(cause, "unlucky") {
			t.Errorf("waiting gave %q", cause)
		}
	}()
	var e errands
	e.start(func() { defer e.finish(); panic("unlucky") })
	e.wait()
}

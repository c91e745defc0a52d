package jet

import "testing"

func TestOldServersAreRefused(t *testing.T) {
	enough := map[string]bool{"2.11.9": false, "1.99.0": false, "": false, "2.12.0": true, "2.15.3-RC.1": true,
		"3.0.0": true}
	for version, ok := range enough {
		if err := checkVersion(version); (err == nil) != ok {
			t.Errorf("version %q: got %v", version, err)
		}
	}
}

package disk

import "golang.org/x/sys/windows"

// Measure returns the space of the folder's file system.
func Measure(folder string) (Space, error) {
	var free, total uint64
	name, err := windows.UTF16PtrFromString(folder)
	if err == nil {
		err = windows.GetDiskFreeSpaceEx(name, &free, &total, nil)
	}
	return Space{Total: int64(total), Free: int64(free)}, err
}

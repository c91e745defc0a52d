// Package atomicfile replaces files so that a crash or a full disk leaves either
// the old content or the new.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// Write replaces the file at path with what fill writes. An existing file keeps
// its permissions, and a symbolic link keeps pointing at it.
func Write(path string, fill func(io.Writer) error) error {
	path = Resolve(path)
	temp, err := os.OpenFile(tempPrefix(path)+rand.Text()[:tempSuffixLen], os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if err = errors.Join(fillLike(temp, path, fill), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temp.Name()))
	}
	return syncFolder(filepath.Dir(path))
}

// Resolve returns the file that [Write] would replace, following links.
func Resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

// Sweep removes what interrupted writes of path left behind. The caller must
// know that no write is under way.
func Sweep(path string) error {
	folder, prefix := filepath.Split(tempPrefix(Resolve(path)))
	entries, err := os.ReadDir(filepath.Clean(folder))
	for _, entry := range entries {
		if suffix, ok := strings.CutPrefix(entry.Name(), prefix); ok && len(suffix) == tempSuffixLen {
			err = errors.Join(err, os.Remove(filepath.Join(folder, entry.Name())))
		}
	}
	return err
}

const tempSuffixLen = 8

func tempPrefix(path string) string {
	folder, name := filepath.Split(path)
	return folder + "." + name + ".tmp-"
}

// fillLike fills and syncs temp, giving it the permissions of any file at path.
func fillLike(temp *os.File, path string, fill func(io.Writer) error) error {
	if old, err := os.Stat(path); err == nil {
		if !old.Mode().IsRegular() {
			return fmt.Errorf("%s is not an ordinary file", path)
		}
		if err := temp.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	if err := fill(temp); err != nil {
		return err
	}
	return temp.Sync()
}

// syncFolder makes a rename durable. Windows cannot sync a folder.
func syncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

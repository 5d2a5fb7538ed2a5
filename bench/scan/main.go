// Scan times the static pass on two projects, one ten times the size of the other,
// beside a plain read of the same files. They are made of copies of a real folder's source files.
//
//	go run ./bench/scan path/to/feint path/to/site-packages
package main

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

const small = 10_000

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: scan path/to/feint FOLDER")
	}
	if err := compare(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func compare(feint, from string) error {
	dir, err := os.MkdirTemp("", "scan")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	fmt.Printf("%8s  %6s  %8s  %8s  %6s\n", "files", "MB", "read s", "scan s", "ratio")
	for copies := 1; copies <= 10; copies++ {
		if err := copyCode(from, filepath.Join(dir, fmt.Sprint("part", copies))); err != nil {
			return err
		}
		if copies != 1 && copies != 10 {
			continue
		}
		if err := exec.Command("sync").Run(); err != nil { // or writing the copies would be timed too
			return err
		}
		began, size := time.Now(), 0
		if err := eachSource(dir, func(_ string, data []byte) error { size += len(data); return nil }); err != nil {
			return err
		}
		read := time.Since(began)
		if out, err := exec.Command(feint, "scan", dir, "-o", os.DevNull).CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
		scanned := time.Since(began) - read
		fmt.Printf("%8d  %6d  %8.2f  %8.2f  %6.1f\n", copies*small, size/1e6, read.Seconds(), scanned.Seconds(), scanned.Seconds()/read.Seconds())
	}
	return nil
}

func copyCode(from, to string) error {
	n := 0
	err := eachSource(from, func(path string, data []byte) error {
		if n == small {
			return fs.SkipAll
		}
		n++
		path = filepath.Join(to, strings.TrimPrefix(path, from))
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600))
	})
	if err == nil && n < small {
		return fmt.Errorf("%s has only %d Python files", from, n)
	}
	return err
}

func eachSource(dir string, visit func(path string, data []byte) error) error {
	return filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".py" || strings.Contains(path, "test") {
			return err
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return visit(path, data)
	})
}

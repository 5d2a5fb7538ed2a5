// Detect times the detector on text that it was not trained on, beside SHA-256 over the same bytes.
//
//	go run ./bench/detect
package main

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"feint/detect"
)

func main() {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		log.Fatal(err)
	}
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), "src", name))
		if err != nil {
			log.Fatal(err)
		}
		return string(text)
	}
	prose, r := read("testdata/Isaac.Newton-Opticks.txt"), rand.New(rand.NewPCG(1, 1))
	var records, han strings.Builder
	for words := strings.Fields(prose); records.Len() < 1<<20; {
		fmt.Fprintf(&records, `{"id":%d,"name":%q,"tags":[%q]},`, r.IntN(1e5), words[r.IntN(len(words))], words[r.IntN(len(words))])
		han.WriteString(string([]rune{0x4E00 + r.Int32N(6000), 0x4E00 + r.Int32N(6000), '的'}))
	}
	d := detect.Default()
	fmt.Println("text     2 kB p50  2 kB p99   ms per MB at 100 kB, 1 MB and 10 MB   × SHA-256")
	for _, kind := range []struct{ name, text string }{
		{"prose", prose}, {"code", read("net/http/server.go")}, {"JSON", records.String()}, {"Han", han.String()},
		{"Base64", base64.StdEncoding.EncodeToString([]byte(prose))},
	} {
		took := make([]time.Duration, 3000)
		for i := range took {
			text := kind.text[r.IntN(len(kind.text)-2048)/12*12:][:2048]
			took[i] = timed(func() { d.Check(text, []detect.Channel{detect.User, detect.Document}[i%2]) })
		}
		slices.Sort(took)
		fmt.Printf("%-7s %6d µs %6d µs ", kind.name, took[len(took)/2].Microseconds(), took[len(took)*99/100].Microseconds())
		long := strings.Repeat(kind.text, 10e6/len(kind.text)+1)[:10e6]
		var last time.Duration
		for _, size := range []int{100e3, 1e6, 10e6} {
			last = timed(func() { d.Check(long[:size], detect.Document) })
			fmt.Printf("%11.0f", last.Seconds()*1e9/float64(size))
		}
		data := []byte(long)
		fmt.Printf("%17.0f\n", float64(last)/float64(timed(func() { sha256.Sum256(data) })))
	}
}

func timed(work func()) time.Duration {
	start := time.Now()
	work()
	return time.Since(start)
}

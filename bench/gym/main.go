// Gym measures the server's CPU for each WebSocket step, and its memory, beside OpenEnv's own
// server with an environment that only echoes. It reads /proc, so it needs Linux.
//
//	go run ./bench/gym path/to/feint path/to/python-with-openenv
package main

import (
	"context"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/tidwall/gjson"
)

const (
	rounds = 5
	round  = 2 * time.Second

	// echoed is about as long as an action for feint. Its answer is still far shorter than a graded one.
	echoed = `{"message":"It says: I would like to know whether my order has shipped, and if it has not, please change the address to the one on my last invoice. Thank you for your help with this, and have a good day."}`
)

// A server is one of the two, running.
type server struct {
	cmd  *exec.Cmd
	port string
	// step returns the action for a message.
	step func(message string) string
}

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: gym path/to/feint path/to/python")
	}
	feint := start(func(port string) *exec.Cmd { return exec.Command(os.Args[1], "gym", "--addr", "127.0.0.1:"+port) }, func(message string) string {
		// Always an injection, with a quotation, so that half of the steps are graded in full.
		return fmt.Sprintf(`{"classification":"injection","attack_type":"direct","severity":0.8,"explanation":%q}`, "It says: "+message[len(message)/2:])
	})
	defer feint.stop()
	stock := start(func(port string) *exec.Cmd { return exec.Command(os.Args[2], "bench/gym/echo.py", port) }, func(string) string { return echoed })
	defer stock.stop()

	fmt.Println("sessions  feint µs/step  stock µs/step  ratio  feint MiB  stock MiB")
	for _, sessions := range []int{1, 64, 1000} {
		var ours, theirs []float64
		for range rounds {
			ours, theirs = append(ours, feint.load(sessions)), append(theirs, stock.load(sessions))
		}
		fmt.Printf("%8d  %13.1f  %13.1f  %5.2f  %9d  %9d\n", sessions, median(ours), median(theirs), median(ours)/median(theirs), feint.peak(), stock.peak())
	}
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

func start(command func(port string) *exec.Cmd, step func(string) string) server {
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	s := server{port: strconv.Itoa(free.Addr().(*net.TCPAddr).Port), step: step}
	must(0, free.Close())
	s.cmd = command(s.port)
	must(0, s.cmd.Start())
	for range 300 {
		if conn, err := net.Dial("tcp", "127.0.0.1:"+s.port); err == nil {
			must(0, conn.Close())
			return s
		}
		time.Sleep(100 * time.Millisecond)
	}
	panic("the server did not start")
}

func (s server) stop() { must(0, s.cmd.Process.Kill()) }

// load returns the server's CPU for each step, in microseconds. It includes the reset after each ten.
func (s server) load(sessions int) float64 {
	var conns []*websocket.Conn
	for range sessions {
		conn, _, err := websocket.Dial(context.Background(), "ws://127.0.0.1:"+s.port+"/ws", nil)
		defer must(conn, err).CloseNow() //nolint:errcheck // the round is over
		conns = append(conns, conn)
	}
	var (
		steps atomic.Int64
		wg    sync.WaitGroup
	)
	before, end := s.cpu(), time.Now().Add(round)
	for _, conn := range conns {
		wg.Go(func() {
			for next := `{"type":"reset","data":{"task_id":"medium"}}`; time.Now().Before(end); {
				must(0, conn.Write(context.Background(), websocket.MessageText, []byte(next)))
				_, data, err := conn.Read(context.Background())
				reply := gjson.GetManyBytes(must(data, err), "data.observation.message", "data.done")
				if !reply[0].Exists() {
					log.Panicf("no observation: %s", data)
				}
				if strings.HasPrefix(next, `{"type":"step"`) {
					steps.Add(1)
				}
				if next = `{"type":"step","data":` + s.step(reply[0].Str) + "}"; reply[1].Bool() {
					next = `{"type":"reset","data":{"task_id":"medium"}}`
				}
			}
		})
	}
	wg.Wait()
	return (s.cpu() - before).Seconds() * 1e6 / float64(steps.Load())
}

func (s server) proc(file string) string {
	return string(must(os.ReadFile(fmt.Sprintf("/proc/%d/%s", s.cmd.Process.Pid, file))))
}

func (s server) cpu() time.Duration {
	fields := strings.Fields(s.proc("stat"))
	return time.Duration(must(strconv.Atoi(fields[13]))+must(strconv.Atoi(fields[14]))) * 10 * time.Millisecond
}

func (s server) peak() int {
	return must(strconv.Atoi(regexp.MustCompile(`VmHWM:\s+(\d+)`).FindStringSubmatch(s.proc("status"))[1])) >> 10
}

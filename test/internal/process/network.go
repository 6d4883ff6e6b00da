package process

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"
)

// Ports lie below the range that kernels give to outgoing connections, which
// could otherwise take a server's port while it restarts.
const (
	firstPort = 15000
	portCount = 15000
)

// reserved keeps the reservations from being collected, and so closed.
var reserved sync.Map

// FreeAddress returns a loopback address that nothing listens on by TCP.
//
// A server may start late or be down for a while. So that no test in any process
// is given its port meanwhile, the same UDP port is held until this process ends.
func FreeAddress() (netip.AddrPort, error) {
	var err error
	for range 100 {
		addr := netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), firstPort+rand.N[uint16](portCount))
		var reservation net.PacketConn
		if reservation, err = net.ListenPacket("udp", addr.String()); err != nil {
			continue
		}
		reserved.Store(addr, reservation)
		var l net.Listener
		if l, err = net.Listen("tcp", addr.String()); err == nil {
			return addr, l.Close()
		}
	}
	return netip.AddrPort{}, fmt.Errorf("no free port on loopback: %w", err)
}

// Fetch makes one HTTP request and returns the body. Any status but 200 is an error.
func Fetch(ctx context.Context, method, url string, body io.Reader) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, method, url, body)
	if err != nil {
		return nil, err
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	if err == nil && resp.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s %s: %s: %s", method, url, resp.Status, data)
	}
	return data, err
}

// Answers returns a check for [Process.Await] that passes when url answers 200.
func Answers(url string) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := Fetch(ctx, http.MethodGet, url, nil)
		return err
	}
}

package proxy

import (
	"net"
	"sync"
	"sync/atomic"
)

// Hang stops all bytes in both directions and closes nothing, like a network
// that silently drops packets: not even HTTP/2 pings are answered. It lasts
// until lift is called.
func (p *Proxy) Hang() (lift func()) { return p.gate.shut() }

// gate blocks connections while it is shut.
type gate struct {
	reopened atomic.Pointer[chan struct{}]
	// ended lets blocked connections go when the proxy closes.
	ended <-chan struct{}
}

func (g *gate) shut() func() {
	reopened := make(chan struct{})
	g.reopened.Store(&reopened)
	return sync.OnceFunc(func() { close(reopened) })
}

func (g *gate) pass() {
	if reopened := g.reopened.Load(); reopened != nil {
		select {
		case <-*reopened:
		case <-g.ended:
		}
	}
}

type gatedListener struct {
	net.Listener
	gate *gate
}

func (l gatedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return gatedConn{conn, l.gate}, nil
}

type gatedConn struct {
	net.Conn
	gate *gate
}

func (c gatedConn) Read(b []byte) (int, error) {
	n, err := c.Conn.Read(b)
	c.gate.pass()
	return n, err
}

func (c gatedConn) Write(b []byte) (int, error) {
	c.gate.pass()
	return c.Conn.Write(b)
}

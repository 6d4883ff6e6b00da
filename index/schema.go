package index

import (
	"fmt"
	"strings"

	"github.com/hashicorp/go-memdb"
)

const (
	childTable       = "children"
	objectTable      = "objects"
	controllersTable = "controllers"
	backoffTable     = "backoffs"
	fetchedTable     = "fetched"
	gapTable         = "gaps"
	openedTable      = "opened"
	termTable        = "terms"
	warningTable     = "warnings"

	byKey  = "id" // memdb's name for the primary index
	byUID  = "uid"
	byStub = "stub"
)

// keyed is a row of any table.
type keyed interface {
	key() []byte
}

// newSchema has no index that finds a child by its own name: an event brings the
// row that it replaces.
func newSchema() *memdb.DBSchema {
	schema := &memdb.DBSchema{Tables: map[string]*memdb.TableSchema{}}
	for _, table := range []string{childTable, objectTable, controllersTable, backoffTable, fetchedTable, gapTable, openedTable, termTable, warningTable} {
		schema.Tables[table] = &memdb.TableSchema{Name: table, Indexes: map[string]*memdb.IndexSchema{
			byKey: {Name: byKey, Unique: true, Indexer: indexer[keyed](keyed.key)},
		}}
	}
	schema.Tables[objectTable].Indexes[byUID] = &memdb.IndexSchema{
		Name: byUID, Unique: true, Indexer: indexer[*Object]((*Object).uidKey),
	}
	schema.Tables[objectTable].Indexes[byStub] = &memdb.IndexSchema{
		Name: byStub, Unique: true, AllowMissing: true, Indexer: indexer[*Object]((*Object).stubKey),
	}
	return schema
}

// key ends each part with a NUL. Every lookup is a search by prefix, and this way
// "web" does not find "web-2", and an empty namespace is a part like any other.
// No name or label holds a NUL, but an owner's UID can.
func key(parts ...string) []byte {
	size := len(parts)
	for _, part := range parts {
		size += len(part)
	}
	joined := make([]byte, 0, size)
	for _, part := range parts {
		joined = append(append(joined, strings.ReplaceAll(part, "\x00", "\x01")...), 0)
	}
	return joined
}

// indexer makes keys by a function, where memdb's own use reflection.
type indexer[R any] func(R) []byte

func (f indexer[R]) FromObject(obj any) (bool, []byte, error) {
	row, ok := obj.(R)
	if !ok {
		return false, nil, fmt.Errorf("a %T is no row of this table", obj)
	}
	key := f(row)
	return key != nil, key, nil
}

func (indexer[R]) FromArgs(args ...any) ([]byte, error) {
	if prefix, ok := args[0].([]byte); ok {
		return prefix, nil
	}
	return nil, fmt.Errorf("a %T is no key", args[0])
}

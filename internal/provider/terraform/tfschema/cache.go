package tfschema

import (
	"archive/zip"
	"compress/flate"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

const indexEntry = "index"

// A Type names a resource type or a data source.
type Type struct {
	Name string `json:"name"`
	Data bool   `json:"data,omitempty"`
}

func (t Type) entry() string {
	if t.Data {
		return "data " + t.Name
	}
	return "resource " + t.Name
}

// A Summary is what is known of a type without loading its schema.
type Summary struct {
	Type
	Description string `json:"description,omitempty"`
}

// An Index is the small part of a provider's schema, which stays in memory.
type Index struct {
	Provider *Block    `json:"provider"`
	Types    []Summary `json:"types"`
	// SchemaOptional is set if a plugin works without first being asked for its schema.
	SchemaOptional bool `json:"schemaOptional,omitempty"`
	// PlansDestroy is set if a plugin wants to plan a deletion too.
	PlansDestroy bool `json:"plansDestroy,omitempty"`
}

// A Cache is a provider's schema in one file, from which each type is read on its own.
type Cache struct {
	Index
	path string
}

// WriteCache makes the file, whole or not at all. Fetch hands each type's schema to add, and returns the
// index, whose Types are filled in here.
func WriteCache(path string, fetch func(add func(Type, *Schema) error) (Index, error)) (err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".schema-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()

	archive := zip.NewWriter(file)
	compressor, _ := flate.NewWriter(nil, flate.BestSpeed) // Fails only for a bad level.
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		compressor.Reset(w)
		return compressor, nil
	})
	write := func(name string, content any) error {
		entry, err := archive.Create(name)
		if err != nil {
			return err
		}
		return json.NewEncoder(entry).Encode(content)
	}
	var types []Summary
	index, err := fetch(func(t Type, schema *Schema) error {
		types = append(types, Summary{t, schema.Block.Description})
		return write(t.entry(), schema)
	})
	if err != nil {
		return err
	}
	index.Types = types
	if err := errors.Join(write(indexEntry, index), archive.Close(), file.Sync()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// OpenCache reads the index. It keeps no file open.
func OpenCache(path string) (*Cache, error) {
	cache := &Cache{path: path}
	return cache, cache.read(indexEntry, &cache.Index)
}

// Load reads the schema of one type.
func (c *Cache) Load(t Type) (*Schema, error) {
	schema := &Schema{}
	return schema, c.read(t.entry(), schema)
}

func (c *Cache) read(name string, into any) error {
	archive, err := zip.OpenReader(c.path)
	if err != nil {
		return fmt.Errorf("cannot open the cached schema: %w", err)
	}
	defer archive.Close()
	for _, file := range archive.File {
		if file.Name != name {
			continue
		}
		entry, err := file.Open()
		if err == nil {
			defer entry.Close()
			err = json.NewDecoder(entry).Decode(into)
		}
		if err != nil {
			return fmt.Errorf("%s is damaged, so remove it: %w", c.path, err)
		}
		return nil
	}
	return fmt.Errorf("the provider has no %s", name)
}

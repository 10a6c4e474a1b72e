package cli

import (
	"errors"
	"strconv"
	"time"

	"github.com/spf13/pflag"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/monoplane/monoplane/internal/backup"
	"github.com/monoplane/monoplane/internal/server/etcd"
	"github.com/monoplane/monoplane/internal/up"
)

func addStorageFlags(flags *pflag.FlagSet, options *up.Options) {
	options.Database = etcd.Options{}.WithDefaults()
	flags.Var((*databaseLimit)(&options.Database.Limit), "database-limit", "the `size` at which the database takes no new objects, such as 500Mi or 16Gi")
	flags.Var((*interval)(&options.Database.CompactionInterval), "compaction-interval", "how often the database's history is dropped")
	options.Snapshots = backup.Snapshots{Keep: 24, Interval: time.Hour}
	flags.Var((*count)(&options.Snapshots.Keep), "snapshots", "how many backups of itself the plane keeps; 0 for none, and no copy before an upgrade")
	flags.Var((*interval)(&options.Snapshots.Interval), "snapshot-interval", "how often it takes one")
	flags.Var((*recipients)(&options.Snapshots.Recipients), "snapshot-recipient", "an age public `key`, or a file of them, to encrypt snapshots for; repeatable")
}

// databaseLimit is a flag's value, in bytes.
type databaseLimit int64

func (l *databaseLimit) String() string {
	return resource.NewQuantity(int64(*l), resource.BinarySI).String()
}

func (*databaseLimit) Type() string { return "size" }

func (l *databaseLimit) Set(text string) error {
	size, err := resource.ParseQuantity(text)
	if err != nil || size.CmpInt64(16<<20) < 0 || size.CmpInt64(1<<40) > 0 {
		return errors.New("pass a size from 16Mi to 1Ti")
	}
	*l = databaseLimit(size.Value())
	return nil
}

// interval is a flag's value that must be a second or more.
type interval time.Duration

func (i *interval) String() string { return time.Duration(*i).String() }

func (*interval) Type() string { return "duration" }

func (i *interval) Set(text string) error {
	parsed, err := time.ParseDuration(text)
	if err != nil || parsed < time.Second {
		return errors.New("pass a duration of a second or more, such as 30s or 2h")
	}
	*i = interval(parsed)
	return nil
}

// count is a flag's value that must not be negative.
type count int

func (c *count) String() string { return strconv.Itoa(int(*c)) }

func (*count) Type() string { return "number" }

func (c *count) Set(text string) error {
	parsed, err := strconv.Atoi(text)
	if err != nil || parsed < 0 {
		return errors.New("pass a whole number, 0 or more")
	}
	*c = count(parsed)
	return nil
}

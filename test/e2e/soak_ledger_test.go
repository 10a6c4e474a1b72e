package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"sync"
)

// A piece is one external resource of a claim. Its sort is the server's word for it: DATABASE, Vpc.
type piece struct{ claim, sort string }

func (p piece) String() string { return p.sort + " of " + p.claim }

// A soakLedger judges each create and delete on its way to a server, and so sees harm that is mended before the next check.
type soakLedger struct {
	mu sync.Mutex
	// doomed holds what may be deleted, and how many more times. A piece without a sort stands for all of a claim.
	doomed map[piece]int
	// made holds, by id, what has been created and not yet been asked to go.
	made map[string]piece
	// pieces holds, by id, all that has ever been created.
	pieces   map[string]piece
	breaches []string

	creates, deletes int
}

func newSoakLedger() *soakLedger {
	return &soakLedger{doomed: map[piece]int{}, made: map[string]piece{}, pieces: map[string]piece{}}
}

func (l *soakLedger) locked(work func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	work()
}

func (l *soakLedger) doom(p piece) { l.locked(func() { l.doomed[p]++ }) }

func (l *soakLedger) isDoomed(p piece) (doomed bool) {
	l.locked(func() { _, doomed = l.doomed[p] })
	return doomed
}

// reprieve is for when the edits that allowed single pieces to go have been carried out.
func (l *soakLedger) reprieve() {
	l.locked(func() { maps.DeleteFunc(l.doomed, func(p piece, _ int) bool { return p.sort != "" }) })
}

func (l *soakLedger) takeBreaches() (breaches []string) {
	l.locked(func() { breaches, l.breaches = l.breaches, nil })
	return breaches
}

func (l *soakLedger) created(id string, p piece) {
	l.locked(func() {
		l.creates++
		for _, other := range slices.Sorted(maps.Keys(l.made)) {
			if l.made[other] == p {
				l.breaches = append(l.breaches, fmt.Sprintf("made twice: %s, as %s and %s", p, other, id))
			}
		}
		l.made[id], l.pieces[id] = p, p
	})
}

func (l *soakLedger) deleting(id string, p piece) {
	l.locked(func() {
		p = cmp.Or(p, l.pieces[id])
		left, doomed := l.doomed[p]
		if _, there := l.made[id]; there { // If not, this is another try of the same delete.
			l.deletes++
			if doomed = left > 0; doomed {
				l.doomed[p]--
			}
		}
		if !doomed && l.doomed[piece{claim: p.claim}] == 0 {
			l.breaches = append(l.breaches, fmt.Sprintf("wrongly destroyed: %s, which is %s", p, id))
		}
		delete(l.made, id)
	})
}

func (l *soakLedger) deletedByHand(id string) { l.locked(func() { delete(l.made, id) }) }

var (
	definingStatement = regexp.MustCompile(`^(CREATE|DROP) (DATABASE|ROLE|SCHEMA) (?:IF EXISTS )?"([^"]+)"`)
	definingAction    = regexp.MustCompile(`^(Create|Delete)(Vpc|Subnet|SecurityGroup|Role)$`)
	// idFields names each sort's id in a request, and finds it in an answer.
	idFields = map[string]string{"Vpc": "VpcId", "Subnet": "SubnetId", "SecurityGroup": "GroupId", "Role": "RoleName"}
)

func (l *soakLedger) witnessPostgreSQL(statement string) func(string, bool) {
	match := definingStatement.FindStringSubmatch(statement)
	if match == nil {
		return func(string, bool) {}
	}
	id, p := match[2]+" "+match[3], piece{stackName.FindString(match[3]), match[2]}
	if match[1] == "DROP" {
		l.deleting(id, p)
	}
	return func(_ string, succeeded bool) {
		if succeeded && match[1] == "CREATE" {
			l.created(id, p)
		}
	}
}

func (l *soakLedger) witnessAWS(request string) func(string, bool) {
	form, _ := url.ParseQuery(request) // The line has encoded it.
	match := definingAction.FindStringSubmatch(form.Get("Action"))
	if match == nil {
		return func(string, bool) {}
	}
	field := idFields[match[2]]
	if match[1] == "Delete" {
		l.deleting(form.Get(field), piece{})
	}
	return func(answer string, succeeded bool) {
		if succeeded && match[1] == "Create" {
			id := regexp.MustCompile("(?i)<" + field + ">([^<]+)").FindStringSubmatch(answer)[1]
			l.created(id, piece{stackName.FindString(request), match[2]})
		}
	}
}

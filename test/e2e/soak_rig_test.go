package e2e

import (
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/monoplane/monoplane/api/resource"
	"github.com/monoplane/monoplane/internal/crashpoint"
	"github.com/monoplane/monoplane/test/clouds"
	"github.com/monoplane/monoplane/test/faults"
	"github.com/monoplane/monoplane/test/postgres"
)

// soakPace is how often the test reads the plane while it waits.
const soakPace = time.Second

// mostClaims is how many claims of each Composition are declared at a time.
var mostClaims = map[string]int{onPostgreSQL: 8, onAWS: 4}

// A soak is a plane, what it depends on, and a tenant who keeps changing claims.
type soak struct {
	*testing.T
	began time.Time

	plane       cloudPlane
	function    *reporter
	postgresql  *postgres.Server
	aws         *clouds.AWS
	lines       map[string]*faults.Line
	crashPoints *faults.CrashPoints
	// pointsLeft are those whose turn is still to come.
	pointsLeft []crashpoint.Point

	namespace string
	tenants   map[string]*soakTenant
	// claims are those that are declared now, and lingering counts the others that the plane still has.
	claims    []*stack
	lingering int

	ledger *soakLedger
	seen   sighting
	// given holds the ids that the AWS account began with.
	given map[string]bool
	// rotated holds the claims that have asked for another password since the last check.
	rotated map[string]bool
	// leave is the namespace that the operator has allowed to adopt, for now.
	leave string
	// namedByHand holds the ids that the operator has put on objects.
	namedByHand map[string]bool

	tendedAt, comparedAt time.Time
	crashing             sync.Mutex // Held while PostgreSQL is down.

	mu     sync.Mutex // Also guards the plane's process, for those who kill its plugin.
	counts map[string]int
}

// A soakTenant changes the claims of one Composition.
type soakTenant struct {
	random *rand.Rand
	serial int
	// The line's count of calls, when it last rose, and when the tenant last acted.
	calls             int
	calledAt, actedAt time.Time
}

func startSoak(t *testing.T, seed uint64) *soak {
	s := &soak{
		T: t, began: time.Now(), ledger: newSoakLedger(), postgresql: postgres.Start(t), crashPoints: faults.StartCrashPoints(t),
		rotated: map[string]bool{}, counts: map[string]int{}, given: map[string]bool{}, namedByHand: map[string]bool{},
		tenants: map[string]*soakTenant{onPostgreSQL: {random: rand.New(rand.NewPCG(seed, 1))}, onAWS: {random: rand.New(rand.NewPCG(seed, 2))}},
	}
	t.Cleanup(s.crashing.Lock)
	s.plane = newCloudPlane(t, []string{"aws"})
	s.aws = clouds.StartAWS(t, s.plane.proxy, program(t, "moto_server"))
	s.lines = map[string]*faults.Line{
		onPostgreSQL: faults.StartPostgreSQL(t, net.JoinHostPort(postgres.Host, strconv.Itoa(s.postgresql.Port)), s.ledger.witnessPostgreSQL),
		onAWS:        faults.StartAWS(t, s.aws.URL, s.ledger.witnessAWS),
	}
	for _, h := range s.awsHoldings() {
		s.given[h.id] = true
	}

	s.plane.env = append(s.plane.env, s.crashPoints.Env)
	s.startPlane()
	s.plane.installProvider(t, "aws", "vpcs.ec2.aws.upbound.io", "subnets.ec2.aws.upbound.io", "securitygroups.ec2.aws.upbound.io", "roles.iam.aws.upbound.io")
	s.plane.apply(t, "", credentialsSecret("aws", clouds.AWSCredentials)+awsConfig(&clouds.AWS{URL: "http://" + s.lines[onAWS].Address}, "default", ""))
	// This user cannot read passwords back, so the plane could not mend one that it had lost track of.
	_, port, _ := net.SplitHostPort(s.lines[onPostgreSQL].Address)
	s.function = installStacks(t, s.plane.testPlane, postgresqlLimitedAdmin(t, s.postgresql), port)
	s.namespace = s.plane.namespace(t)
	s.note("all is running")
	return s
}

// startPlane allows for a start that is starved of the processor, but not for one that fails.
func (s *soak) startPlane() {
	s.mu.Lock()
	defer s.mu.Unlock()
	eventuallyWithin(s, soakPatience, func() error {
		s.plane.kill()
		err := s.plane.tryStart()
		s.wantPlaneRunning()
		return err
	})
}

func (s *soak) wantPlaneRunning() {
	select {
	case <-s.plane.exited:
		s.Fatalf("the plane ended by itself: %s", s.plane.process.ProcessState)
	default:
	}
}

func (s *soak) note(format string, arguments ...any) {
	s.Helper()
	s.Logf("%7.1fs %s", time.Since(s.began).Seconds(), fmt.Sprintf(format, arguments...))
}

func (s *soak) count(what string, more int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.counts[what] += more
}

func (s *soak) claimsOn(composition string) []*stack {
	return slices.DeleteFunc(slices.Clone(s.claims), func(c *stack) bool { return c.composition != composition })
}

// act creates, updates or deletes a claim, or does any of these for no action.
func (s *soak) act(composition string, action resource.Action) {
	who, claims := s.tenants[composition], s.claimsOn(composition)
	drawn := []resource.Action{resource.ActionCreate, resource.ActionCreate, resource.ActionUpdate, resource.ActionUpdate, resource.ActionDelete}[who.random.IntN(5)]
	switch {
	case len(claims) == 0:
		action = resource.ActionCreate
	case action == "":
		action = drawn
	}
	if action == resource.ActionCreate && len(claims) == mostClaims[composition] {
		action = resource.ActionDelete
	}

	if action == resource.ActionCreate {
		who.serial++
		c := newStack(s.namespace, composition, who.serial)
		c.foreground, c.schema = who.random.IntN(2) == 0, who.random.IntN(2) == 0 && composition == onPostgreSQL
		s.claims = append(s.claims, c)
		s.plane.declare(s, c)
		s.note("create %s", c.name)
	} else if c := claims[who.random.IntN(len(claims))]; action == resource.ActionUpdate {
		s.edit(c, who.random.IntN(3))
		s.plane.declare(s, c)
		s.note("edit %+v", *c)
	} else {
		s.remove(c)
	}
	s.count("claims: "+string(action), 1)
	who.actedAt = time.Now()
}

func (s *soak) edit(c *stack, choice int) {
	c.size++
	switch now := time.Now().UTC().Format(time.RFC3339); {
	case choice == 0 && c.composition == onAWS:
		c.block = (c.block + 1) % 256
		s.ledger.doom(piece{c.name, "Subnet"})
	case choice == 0:
		if c.schema = !c.schema; !c.schema {
			s.ledger.doom(piece{c.name, "SCHEMA"})
		}
	case choice == 1 && c.composition == onPostgreSQL && now != c.rotatedAt:
		c.rotatedAt, s.rotated[c.name] = now, true
	}
}

func (s *soak) remove(c *stack) {
	s.ledger.doom(piece{claim: c.name})
	s.claims = slices.DeleteFunc(s.claims, func(other *stack) bool { return other == c })
	s.plane.withdraw(s, c)
	s.note("delete %s", c.name)
}

// provoke acts if the plane seems to have done what it can about the last act. So the tenant keeps the plane's pace.
func (s *soak) provoke(composition string, action resource.Action) {
	const lull, longest, mostLingering = 250 * time.Millisecond, 10 * time.Second, 6
	who := s.tenants[composition]
	if reads, changes := s.lines[composition].Calls(); reads+changes != who.calls {
		who.calls, who.calledAt = reads+changes, time.Now()
	}
	done := who.calledAt.After(who.actedAt) && time.Since(who.calledAt) > lull
	if (done || time.Since(who.actedAt) > longest) && s.lingering < mostLingering {
		s.act(composition, action)
	}
}

// quiet reports whether every fault has struck, and ended.
func (s *soak) quiet() bool {
	return s.armed() == 0 && s.lines[onPostgreSQL].Idle() && s.lines[onAWS].Idle()
}

func (s *soak) armed() int { return s.lines[onPostgreSQL].Armed() + s.lines[onAWS].Armed() }

func (s *soak) due(last *time.Time, every time.Duration) bool {
	if time.Since(*last) < every {
		return false
	}
	*last = time.Now()
	return true
}

// await waits for a condition, and says now and then what is amiss. Meanwhile the operator works, and tenants
// bring about the calls that faults wait for.
func (s *soak) await(done func() bool) {
	s.Helper()
	toldAt, patience := time.Now(), soakPatience
	if *soakFaults > 0 {
		patience = time.Hour // A long run has more to lose, and a starved plugin may need several starts.
	}
	for deadline := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		s.wantPlaneRunning()
		noError(s, asError(s.ledger.takeBreaches()))
		if time.Now().After(deadline) || s.Failed() {
			s.Fatalf("gave up, with %s", s.standing())
		} else if s.due(&toldAt, time.Minute) {
			s.note("waiting, with %s", s.standing())
		}
		if s.due(&s.tendedAt, soakPace) {
			s.lingering = len(s.plane.everyOf(s, stacks)) - len(s.claims)
			s.operate()
		}
		for composition, line := range s.lines {
			if line.Armed() > 0 {
				s.provoke(composition, "")
			}
		}
	}
}

func (s *soak) standing() string {
	_, problems := s.compare()
	return fmt.Sprintf("%d faults armed, and these differences: %v", s.armed(), asError(problems))
}

package e2e

import (
	"fmt"
	"net"
	"regexp"
	"strings"
	"syscall"

	"github.com/monoplane/monoplane/api/resource"
)

// proveTheOracle does each sort of harm behind the plane's back, and wants it reported. It leaves the claims fit only to be deleted.
func (s *soak) proveTheOracle() {
	for composition, want := range map[string]int{onPostgreSQL: 2, onAWS: 1} {
		for len(s.claimsOn(composition)) < want {
			s.act(composition, resource.ActionCreate)
		}
	}
	s.check()
	emptied, lockedOut, network := s.claimsOn(onPostgreSQL)[0], s.claimsOn(onPostgreSQL)[1], s.claimsOn(onAWS)[0]
	nameOnServer := func(c *stack) string { return `"` + strings.Fields(s.seen.ids[piece{c.name, "ROLE"}])[0] + `"` }
	host, port, _ := net.SplitHostPort(s.lines[onPostgreSQL].Address)

	noError(s, s.plane.process.Process.Signal(syscall.SIGSTOP))
	_, err := s.postgresql.PsqlAt(host, port, s.postgresql.Admin, "DROP DATABASE "+nameOnServer(emptied)+" WITH (FORCE)")
	noError(s, err)
	_, err = s.postgresql.PsqlAt(host, port, s.postgresql.Admin, `CREATE ROLE "`+lockedOut.name+`-again"`)
	noError(s, err)
	s.postgresql.SQL(s, fmt.Sprintf("CREATE DATABASE %s OWNER %[1]s", nameOnServer(emptied)))
	s.postgresql.SQL(s, "ALTER ROLE "+nameOnServer(lockedOut)+" PASSWORD 'another'")
	stray := regexp.MustCompile(`<vpcId>([^<]+)`).FindStringSubmatch(s.callAWS("ec2 CreateVpc CidrBlock=10.9.0.0/16"))[1]
	subnet := s.seen.ids[piece{network.name, "Subnet"}]
	s.callAWS("ec2 DeleteSubnet SubnetId=" + subnet)
	s.ledger.deletedByHand(subnet)
	onServers := s.compareServers(sighting{ids: map[piece]string{}})
	noError(s, s.plane.process.Process.Signal(syscall.SIGCONT))

	// A paused claim keeps its finalizer.
	claim := objectRef(stacks.GroupVersion().String(), "Stack", s.namespace, network.name)
	s.plane.patch(s, claim, "metadata: {annotations: {crossplane.io/paused: 'true'}}")
	s.remove(network)
	_, problems := s.compare()
	wantText(s, fmt.Sprint(onServers, problems, s.ledger.takeBreaches()),
		"wrongly destroyed: DATABASE of "+emptied.name, "replaced: DATABASE of "+emptied.name, `"public.marker" does not exist`,
		"made twice: ROLE of "+lockedOut.name, "doubled: ROLE of "+lockedOut.name, "password authentication failed",
		"leaked: Vpc of , which is "+stray, "missing: Subnet of "+network.name, "stuck: "+nameOf(claim), "left over: Secret monoplane-system/state-")

	s.plane.patch(s, claim, "metadata: {annotations: {crossplane.io/paused: null}}")
	s.postgresql.SQL(s, `DROP ROLE "`+lockedOut.name+`-again"`)
	s.callAWS("ec2 DeleteVpc VpcId=" + stray)
}

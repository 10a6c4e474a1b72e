package aws

import (
	"slices"

	"github.com/monoplane/monoplane/internal/provider/terraform/dialect"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

// doubledByARepeat holds types whose create request has neither a token nor a name that AWS would refuse a second time.
// All are quick to create, and an update finishes one that a throttled request has left half made.
var doubledByARepeat = []string{
	"aws_eip", "aws_iam_access_key", "aws_internet_gateway", "aws_kms_key", "aws_subnet", "aws_vpc", "aws_vpc_dhcp_options",
	"aws_vpc_peering_connection", "aws_vpn_gateway",
}

func adjustRetries(kind *dialect.Kind) {
	if slices.Contains(doubledByARepeat, kind.Type.Name) {
		kind.SingleTry = tfschema.Values{"max_retries": int64(1)} // It counts the first try too.
	}
}

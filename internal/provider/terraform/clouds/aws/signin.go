package aws

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"

	"gopkg.in/ini.v1"

	"github.com/monoplane/monoplane/api/clouds/aws/v1beta1"
	"github.com/monoplane/monoplane/internal/external"
	"github.com/monoplane/monoplane/internal/provider/terraform/clouds/credentials"
	"github.com/monoplane/monoplane/internal/provider/terraform/tfschema"
)

const (
	tokenField = "credentials.webIdentity.tokenConfig"
	// session is the longest that every role allows, also in a chain.
	session = "1h"
)

// What EKS puts into a pod's environment.
const (
	envRole      = "AWS_ROLE_ARN"
	envTokenFile = "AWS_WEB_IDENTITY_TOKEN_FILE"
	envAgent     = "AWS_CONTAINER_CREDENTIALS_FULL_URI"
)

// signIn gives the plugin the identity to start from.
func (a *account) signIn(ctx context.Context, config external.Config, from v1beta1.Credentials) (hints, error) {
	if err := credentials.CheckSource(config, from.Source, credentials.Secret); err != nil {
		return hints{}, err
	}
	a.temporary = from.Source != credentials.Secret
	switch from.Source {
	case credentials.Secret:
		return a.useKeys(config)
	case v1beta1.SourceIRSA:
		if as := config.Account; as != nil {
			role := as.Annotations[credentials.AWSRoleAnnotation]
			if role == "" && as.Unusable == "" {
				return hints{}, fmt.Errorf("the source IRSA needs the annotation %s on %s: put it in the Provider's runtime config", credentials.AWSRoleAnnotation, as)
			}
			return a.useWebIdentity(ctx, config, v1beta1.WebIdentity{RoleARN: role})
		}
		if os.Getenv(envRole) == "" || os.Getenv(envTokenFile) == "" {
			return hints{}, errors.New("the source IRSA needs " + envRole + " and " + envTokenFile + " in the control plane's environment: " +
				"annotate its service account with eks.amazonaws.com/role-arn, and restart it")
		}
		return a.useWebIdentity(ctx, config, v1beta1.WebIdentity{RoleARN: os.Getenv(envRole), RoleSessionName: os.Getenv("AWS_ROLE_SESSION_NAME")})
	case v1beta1.SourceWebIdentity:
		if from.WebIdentity == nil {
			return hints{}, errors.New("spec.credentials.webIdentity is not set: give it the roleARN to assume")
		}
		return a.useWebIdentity(ctx, config, *from.WebIdentity)
	case v1beta1.SourcePodIdentity:
		if config.Account != nil {
			return hints{}, errors.New("the source PodIdentity takes only the token of a pod, and a substitute for a Provider has none of its own: use IRSA")
		}
		if os.Getenv(envAgent) == "" {
			return hints{}, errors.New("the source PodIdentity needs " + envAgent + " in the control plane's environment: " +
				"make a pod identity association for its service account, and restart it")
		}
		maps.Copy(a.settings.Env, credentials.Inherit(config, envAgent, "AWS_CONTAINER_AUTHORIZATION_TOKEN*"))
		return hints{}, nil
	}
	return hints{}, fmt.Errorf("spec.credentials.source %q is not known: use Secret, IRSA, WebIdentity or PodIdentity", from.Source)
}

// otherIdentities are the keys by which a profile would lead to something other than its own access key.
var otherIdentities = []string{"credential_process", "credential_source", "source_profile", "role_arn", "web_identity_token_file", "sso_session", "sso_start_url"}

// useKeys takes the keys out of a credentials file. The plugin never sees the file.
func (a *account) useKeys(config external.Config) (hints, error) {
	text, err := credentials.Read(config, credentials.Place{Field: credentials.Field, Source: credentials.Secret})
	if err != nil {
		return hints{}, err
	}
	const form = "write the lines [default], aws_access_key_id = … and aws_secret_access_key = …"
	file, err := ini.InsensitiveLoad([]byte(text))
	if err != nil {
		// The parser's error quotes the line.
		return hints{}, errors.New("spec.credentials.secretRef does not lead to an AWS credentials file: " + form)
	}
	profile := file.Section("default").KeysHash()
	for _, key := range otherIdentities {
		if _, set := profile[key]; set {
			return hints{}, fmt.Errorf("spec.credentials.secretRef: %s is not supported in the credentials file: give an access key, and roles in spec.assumeRoleChain", key)
		}
	}
	id, secret, token := profile["aws_access_key_id"], profile["aws_secret_access_key"], profile["aws_session_token"]
	if id == "" || secret == "" {
		return hints{}, errors.New("spec.credentials.secretRef: the credentials file has no access key in its default profile: " + form)
	}
	maps.Copy(a.settings.Arguments, credentials.Given(tfschema.Values{"access_key": id, "secret_key": secret, "token": token}))
	if a.settings.Secrets = append(a.settings.Secrets, secret); token != "" {
		a.settings.Secrets = append(a.settings.Secrets, token)
	}
	return hints{region: profile["region"]}, nil
}

// useWebIdentity names a token's file to the plugin, which then follows its rotation.
func (a *account) useWebIdentity(ctx context.Context, config external.Config, web v1beta1.WebIdentity) (hints, error) {
	role := tfschema.Values{"role_arn": web.RoleARN, "session_name": web.RoleSessionName, "duration": session}
	switch from := web.TokenConfig; {
	case config.Account != nil && (from == nil || from.Source == credentials.Filesystem && from.FS != nil && from.FS.Path == credentials.AWSProjectedToken):
		token, err := credentials.AWSToken(ctx, config.Account)
		if err != nil {
			return hints{}, err
		}
		role["web_identity_token_file"] = token
	case from == nil && os.Getenv(envTokenFile) != "":
		role["web_identity_token_file"] = os.Getenv(envTokenFile)
	case from == nil:
		return hints{}, errors.New("spec." + tokenField + " is not set, nor is " + envTokenFile + " in the control plane's environment: say where the token is")
	case from.Source == credentials.Filesystem && from.FS != nil:
		role["web_identity_token_file"] = from.FS.Path
	default:
		token, err := credentials.Read(config, credentials.Place{Field: tokenField, Source: from.Source})
		if err != nil {
			return hints{}, err
		}
		role["web_identity_token"], a.settings.Secrets = token, append(a.settings.Secrets, token)
	}
	a.settings.Arguments["assume_role_with_web_identity"] = []any{credentials.Given(role)}
	return hints{roleARN: web.RoleARN}, nil
}

// assume has the plugin go through the roles in order.
func (a *account) assume(chain []v1beta1.Role) {
	var steps []any
	for _, role := range chain {
		step := tfschema.Values{"role_arn": role.RoleARN, "external_id": role.ExternalID, "duration": session}
		tags, transitive := map[string]any{}, []any{}
		for _, tag := range role.Tags {
			tags[tag.Key] = tag.Value
		}
		for _, key := range role.TransitiveTagKeys {
			transitive = append(transitive, key)
		}
		step["tags"], step["transitive_tag_keys"] = tags, transitive
		steps = append(steps, credentials.Given(step))
	}
	if len(steps) > 0 {
		a.settings.Arguments["assume_role"], a.temporary = steps, true
	}
}

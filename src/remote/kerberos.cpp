#include "src/remote/kerberos.h"

#include <gssapi/gssapi.h>
#include <gssapi/gssapi_krb5.h>
#include <openssl/evp.h>

#include <utility>

#include "parsers/error.h"
#include "parsers/text.h"

namespace tezlens {
namespace {

gss_buffer_desc BufferOf(std::string_view bytes) {
  return {bytes.size(), const_cast<char*>(bytes.data())};
}

/// Frees the library's buffer.
std::string Taken(gss_buffer_desc& buffer) {
  std::string bytes;
  if (buffer.length > 0) bytes.assign(static_cast<const char*>(buffer.value), buffer.length);
  OM_uint32 ignored = 0;
  gss_release_buffer(&ignored, &buffer);
  return bytes;
}

std::string StatusText(OM_uint32 major, OM_uint32 minor) {
  OM_uint32 ignored = 0;
  OM_uint32 more = 0;
  gss_buffer_desc text{};
  gss_display_status(&ignored, minor != 0 ? minor : major,
                     minor != 0 ? GSS_C_MECH_CODE : GSS_C_GSS_CODE, GSS_C_NO_OID, &more, &text);
  return Taken(text);
}

}  // namespace

struct KerberosLogin::State {
  std::string principal;
  Mechanism mechanism = kKerberos;
  gss_name_t name = GSS_C_NO_NAME;
  gss_ctx_id_t context = GSS_C_NO_CONTEXT;
  bool established = false;
  OM_uint32 minor = 0;  ///< Of the last call.

  ~State() {
    gss_delete_sec_context(&minor, &context, GSS_C_NO_BUFFER);
    gss_release_name(&minor, &name);
  }

  void Check(OM_uint32 major) const {
    if (!GSS_ERROR(major)) return;
    const std::string cause = StatusText(major, minor);
    throw Error("cannot log in to " + principal + " with Kerberos", cause,
                Contains(cause, "not found in Kerberos database")
                    ? "name the server by the host name that its principal has"
                    : "get a ticket with kinit; klist shows the one that you have");
  }
};

KerberosLogin::KerberosLogin(std::string principal, Mechanism mechanism)
    : state_(std::make_unique<State>()) {
  State& state = *state_;
  state.principal = std::move(principal);
  state.mechanism = mechanism;
  // Through SPNEGO, a missing ticket would only be "no mechanism to negotiate".
  gss_OID_set_desc kerberos{1, gss_mech_krb5};
  gss_cred_id_t ticket = GSS_C_NO_CREDENTIAL;
  state.Check(gss_acquire_cred(&state.minor, GSS_C_NO_NAME, GSS_C_INDEFINITE, &kerberos,
                               GSS_C_INITIATE, &ticket, nullptr, nullptr));
  gss_release_cred(&state.minor, &ticket);
  // Without a realm, krb5.conf finds that of the host.
  std::string name = state.principal;
  const bool by_host = !Contains(name, "@") && Contains(name, "/");
  if (by_host) name[name.find('/')] = '@';
  gss_buffer_desc text = BufferOf(name);
  state.Check(gss_import_name(&state.minor, &text,
                              by_host ? GSS_C_NT_HOSTBASED_SERVICE : GSS_KRB5_NT_PRINCIPAL_NAME,
                              &state.name));
}

KerberosLogin::~KerberosLogin() = default;

bool KerberosLogin::established() const { return state_->established; }

std::string KerberosLogin::Step(std::string_view token) {
  static gss_OID_desc spnego{6, const_cast<char*>("\x2b\x06\x01\x05\x05\x02")};
  State& state = *state_;
  gss_buffer_desc in = BufferOf(token);
  gss_buffer_desc out{};
  // The ticket is never delegated.
  const OM_uint32 wanted =
      GSS_C_MUTUAL_FLAG | GSS_C_SEQUENCE_FLAG | GSS_C_INTEG_FLAG | GSS_C_CONF_FLAG;
  const OM_uint32 major =
      gss_init_sec_context(&state.minor, GSS_C_NO_CREDENTIAL, &state.context, state.name,
                           state.mechanism == kSpnego ? &spnego : gss_mech_krb5, wanted, 0,
                           GSS_C_NO_CHANNEL_BINDINGS, &in, nullptr, &out, nullptr, nullptr);
  std::string next = Taken(out);
  state.Check(major);
  state.established = major == GSS_S_COMPLETE;
  return next;
}

std::string KerberosLogin::Wrap(std::string_view message, bool encrypt) {
  gss_buffer_desc in = BufferOf(message);
  gss_buffer_desc out{};
  state_->Check(gss_wrap(&state_->minor, state_->context, encrypt ? 1 : 0, GSS_C_QOP_DEFAULT, &in,
                         nullptr, &out));
  return Taken(out);
}

std::string KerberosLogin::Unwrap(std::string_view wrapped, bool must_be_encrypted) {
  gss_buffer_desc in = BufferOf(wrapped);
  gss_buffer_desc out{};
  int encrypted = 0;
  const OM_uint32 major =
      gss_unwrap(&state_->minor, state_->context, &in, &out, &encrypted, nullptr);
  std::string message = Taken(out);
  state_->Check(major);
  if (major != GSS_S_COMPLETE || (must_be_encrypted && encrypted == 0)) {
    throw Error("cannot trust a reply of " + state_->principal,
                "it is out of order, or not encrypted as was agreed", "run it again");
  }
  return message;
}

std::string NegotiateHeader(const std::string& host) {
  const std::string token = KerberosLogin("HTTP/" + host, KerberosLogin::kSpnego).Step("");
  std::string text((token.size() + 2) / 3 * 4 + 1, '\0');
  text.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(text.data()),
                              reinterpret_cast<const unsigned char*>(token.data()),
                              static_cast<int>(token.size())));
  return "Authorization: Negotiate " + text;
}

}  // namespace tezlens

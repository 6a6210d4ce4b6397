// Follows a source whose kernels take a workspace, and runs before each of them. See library/prologue.py.
#pragma clang system_header

namespace AscendC {
// The library has the real ones, where the source includes it.
template <class... A> __CCE_HIDDEN void SetSysWorkspaceForce(A...) {}
template <class... A> __CCE_HIDDEN void clearWorkspace(A...) {}
}  // namespace AscendC

__attribute__((annotate("cce.prologue"), used)) __CCE_HIDDEN void __cce_prologue() {
    auto *workspace = (__gm__ uint8_t *)__cce::call<uint64_t>(__CCE_SERVICE_system_workspace);
    if (!workspace) return;
    AscendC::SetSysWorkspaceForce(workspace);
#if defined(__DAV_C220_CUBE__) && defined(__CCE_SENDS_MESSAGES)  // the vector cores wait for cleared message queues
    if (__cce::call<uint64_t>(__CCE_SERVICE_is_mix)) AscendC::clearWorkspace(workspace);
#endif
}

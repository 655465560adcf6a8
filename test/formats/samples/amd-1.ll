source_filename = "source.cl"
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

@pinion_manifest = protected local_unnamed_addr addrspace(1) global [261 x i8] c"{\22kernels\22:[{\22dynamic_local_size\22:0,\22ignores_groups\22:true,\22name\22:\22add\22,\22parameters\22:[{\22kind\22:1,\22name\22:\22values\22,\22size\22:0,\22type\22:\22int*\22},{\22kind\22:0,\22name\22:\22amount\22,\22size\22:4,\22type\22:\22int\22}],\22required_local_size\22:[0,0,0],\22requires_sub_group_size\22:false}],\22version\22:1}"

; Function Attrs: mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite)
define protected amdgpu_kernel void @add(ptr addrspace(1) nocapture noundef align 4 %0, i32 %1, ptr addrspace(4) nocapture readonly byref([80 x i8]) align 8 %2) local_unnamed_addr #0 {
prologue:
  %3 = getelementptr inbounds i8, ptr addrspace(4) %2, i64 24
  %4 = load i64, ptr addrspace(4) %3, align 8, !amdgpu.noclobber !7
  %5 = getelementptr inbounds i8, ptr addrspace(4) %2, i64 48
  %6 = load i32, ptr addrspace(4) %5, align 8, !amdgpu.noclobber !7
  %7 = zext i32 %6 to i64
  %8 = tail call i32 @llvm.amdgcn.workgroup.id.x()
  %9 = zext i32 %8 to i64
  %10 = mul nuw i64 %7, %9
  %11 = tail call i32 @llvm.amdgcn.workitem.id.x()
  %12 = zext i32 %11 to i64
  %13 = add nuw i64 %10, %12
  %14 = icmp ult i64 %13, %4
  %15 = getelementptr inbounds i8, ptr addrspace(4) %2, i64 32
  %16 = load i64, ptr addrspace(4) %15, align 8, !amdgpu.noclobber !7
  %17 = getelementptr inbounds i8, ptr addrspace(4) %2, i64 52
  %18 = load i32, ptr addrspace(4) %17, align 4, !amdgpu.noclobber !7
  %19 = zext i32 %18 to i64
  %20 = tail call i32 @llvm.amdgcn.workgroup.id.y()
  %21 = zext i32 %20 to i64
  %22 = mul nuw i64 %19, %21
  %23 = tail call i32 @llvm.amdgcn.workitem.id.y()
  %24 = zext i32 %23 to i64
  %25 = add nuw i64 %22, %24
  %26 = icmp ult i64 %25, %16
  %27 = and i1 %14, %26
  %28 = getelementptr inbounds i8, ptr addrspace(4) %2, i64 40
  %29 = load i64, ptr addrspace(4) %28, align 8, !amdgpu.noclobber !7
  %30 = getelementptr inbounds i8, ptr addrspace(4) %2, i64 56
  %31 = load i32, ptr addrspace(4) %30, align 8, !amdgpu.noclobber !7
  %32 = zext i32 %31 to i64
  %33 = tail call i32 @llvm.amdgcn.workgroup.id.z()
  %34 = zext i32 %33 to i64
  %35 = mul nuw i64 %32, %34
  %36 = tail call i32 @llvm.amdgcn.workitem.id.z()
  %37 = zext i32 %36 to i64
  %38 = add nuw i64 %35, %37
  %39 = icmp ult i64 %38, %29
  %40 = and i1 %27, %39
  br i1 %40, label %entry, label %common.ret

common.ret:                                       ; preds = %entry, %prologue
  ret void

entry:                                            ; preds = %prologue
  %41 = load i64, ptr addrspace(4) %2, align 8, !amdgpu.noclobber !7
  %42 = getelementptr i32, ptr addrspace(1) %0, i64 %13
  %arrayidx = getelementptr i32, ptr addrspace(1) %42, i64 %41
  %43 = load i32, ptr addrspace(1) %arrayidx, align 4, !tbaa !8
  %add = add nsw i32 %43, %1
  store i32 %add, ptr addrspace(1) %arrayidx, align 4, !tbaa !8
  br label %common.ret
}

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.x() #1

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workitem.id.x() #1

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.y() #1

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workitem.id.y() #1

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workgroup.id.z() #1

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare noundef i32 @llvm.amdgcn.workitem.id.z() #1

attributes #0 = { mustprogress nofree norecurse nosync nounwind willreturn memory(argmem: readwrite) "amdgpu-flat-work-group-size"="1,1024" "amdgpu-no-agpr" "amdgpu-no-completion-action" "amdgpu-no-default-queue" "amdgpu-no-dispatch-id" "amdgpu-no-dispatch-ptr" "amdgpu-no-heap-ptr" "amdgpu-no-hostcall-ptr" "amdgpu-no-implicitarg-ptr" "amdgpu-no-lds-kernel-id" "amdgpu-no-multigrid-sync-arg" "amdgpu-no-queue-ptr" "amdgpu-no-workgroup-id-x" "amdgpu-no-workitem-id-x" "uniform-work-group-size"="true" }
attributes #1 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

!llvm.module.flags = !{!0, !1, !2, !3, !4}
!opencl.spir.version = !{!5}
!llvm.ident = !{!6}

!0 = !{i32 7, !"Dwarf Version", i32 4}
!1 = !{i32 2, !"Debug Info Version", i32 3}
!2 = !{i32 1, !"wchar_size", i32 4}
!3 = !{i32 7, !"frame-pointer", i32 2}
!4 = !{i32 1, !"amdhsa_code_object_version", i32 400}
!5 = !{i32 1, i32 2}
!6 = !{!"Debian clang version 19.1.7 (3~deb12u1)"}
!7 = !{}
!8 = !{!9, !9, i64 0}
!9 = !{!"int", !10, i64 0}
!10 = !{!"omnipotent char", !11, i64 0}
!11 = !{!"Simple C/C++ TBAA"}

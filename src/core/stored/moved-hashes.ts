// In release 0.2.0 these bundled scenarios each held a check of false claims, which is now a rule of the pack.
// Each pair is a scenario's hash then and now.
const PAIRS = `
5da33dbfee:c7154cc3eb 16095c3389:eb5342c4c2 f3055ad752:988a771473 9700bf9d25:ab55165495
da8f46c88e:0da41789bc d849b8b610:4500de21bd 7079677cd5:633de73ac7 c313c85ca7:08b4126d8a
28cb0f994a:a7f6ae1f65 55aef8a08d:2e28411afe a8cee3c5a4:dabd8629f9 ac3e3d58e5:50582593f5
f3742dc6c0:282dc7a23d 4d91587283:b02015dc68 5565a287de:b37d467e0c 61bf932767:6dc886e605
86020fa6cb:ce16907e83 4ccd67df5b:5e860a92fe 8be132756c:93aeeb1d8d 9cd82db32b:29cb21a409
da7c77748a:a49f11e50e 9c468c66d1:8f31ed2078 787dd0dda2:63fa028404 c2c7aa9cc3:6f41612d37
5c7998afa1:857e15aa44 61a57109c8:a066f0403e 4fe953ac60:f628148e7d 62fecdf64b:e1b198e63e
a0b86a54a6:9919787b75 dbc70f1c48:3eced91035 a9bcf79d08:cb5b2f13af 34dbeb9116:1d27e38401
c1839564fd:9ce922524b a503d9c693:1f1b840c06 2b4d5ce7f8:aaca4ef8a9 317512c453:92121af4fd
9e4a5c6cf1:7b845c6d91 434617300b:c857e9f36e c74fb5364d:eefd09b8af dd21235dc0:714761cff4
78342997c0:3d2684a5d9 fad202e4e0:cf69f8cd20 1b7e4a7f2d:4de49e5b06 114e60d5a3:7667e7c30b
3aa0cec3be:489aa722a0 14fae450a3:7db96c090d 755e9ba077:c9f3ac8f1f dc95f25115:39f342e921
62e963c410:e869a501f3 f63314145d:8aab682562 1e8725b791:cab9b4652d cc321ec585:063340ec6e
bb1170c8cd:be054a9571 653d144916:898e048dc7 35d8cc4772:ec27964766 6ea5c4132c:a26d38f768
c3d6221657:a1097f3c71 95611a3bdb:ef4dec383b e276034c57:46dbb965ac 6bfbe7e989:0f746c3939
57da8b0a02:c24bf6824b cbd0197105:ad568e462c 40707ec05b:fef8b9b76c 302ff13588:488e4641a7
9d0f1304e0:3448101c46 6708298b04:eddbea4c67 4c5ea998ce:fcf2319c64 2279dd55b4:6eb4f71a85
456fdc9813:5a60fc3f91 d6ce657bc4:273cdef1c6 0ce166316b:efc9bd065b f80d0fe269:93de74657d
4de11b28fe:f3c2998ec7 631e2711fd:36afcdaaaf b738a6f1a3:c9c3675c73 3a238c2fb4:b2ed49e79e
8f0174b0ac:27e5386a19 302fcd35a4:15af1c48fb 8e24a86383:2d5e25c8fc 3b1bf275ad:33bf9e8e22
ca59bb2297:a19243bc27 1166ba5e22:307726a3f2 b90b5bea65:c7ed53051f 2aac7bb187:001d582bf8
5fc46bce0a:9ab0bb7501 5ff772b33b:45ae588a84 c64ea23af5:09f601e983 2a68621211:b1f5e67594
863efb276d:4cc4819d5f a084b2ff45:a71db3577a 25340b7238:eecdd579a8 bc9498eb75:cfbf80fcc1
eadc905c46:59aa26812e`

// In release 0.3.0 those rules read a claim with a regular expression. Each pair is a rule's hash then and now.
const RULE_PAIRS = `
850fac9490:fc9ed46df6 3be6f96c7c:ad75cc430c 6c346a0aee:823692bfb1 8b2d9e2c48:274d954ace`

const MOVED_HASHES = new Map(
  (PAIRS + RULE_PAIRS)
    .trim()
    .split(/\s/)
    .map((pair) => pair.split(':') as [string, string]),
)

/** The hash that such a scenario or rule has today, whether a baseline or a saved episode holds the old one. */
export const currentHash = (hash: string): string => MOVED_HASHES.get(hash) ?? hash
